// Every candidate that is offered agrees with the serial reference.
#include <algorithm>
#include <array>

#include "apsp/support.hpp"

namespace warpfit::test {
namespace {

using enum ElementType;

constexpr std::array shapes{Shape::sparse, Shape::grid,    Shape::hubs,
                            Shape::path,   Shape::islands, Shape::dense};

/// On both sides of the widths of warps, tiles and batches.
constexpr std::array sizes{1, 2, 7, 33, 64, 65, 97, 128, 131, 200, 259};

class Candidates : public OnEachBackend {
 protected:
  /// Takes each shape, directed and not, at sizes and types that go round.
  static void for_each_network(
      Weights weights, const std::vector<ElementType>& types,
      const std::function<void(const Network&, ElementType, double tolerance)>& check) {
    std::mt19937 random(static_cast<int>(weights));
    for (std::size_t i = 0; i < 2 * shapes.size() && !HasFailure(); ++i) {
      const int size = sizes.at((3 * i + static_cast<int>(weights)) % sizes.size());
      const ElementType type = types[(i + i / 4) % types.size()];
      const Direction direction = i % 2 == 0 ? Direction::directed : Direction::undirected;
      SCOPED_TRACE(testing::Message()
                   << size << " vertices, shape " << i / 2 << (i % 2 == 0 ? ", directed" : ", undirected")
                   << ", weights " << static_cast<int>(weights) << ", type " << static_cast<int>(type));
      const bool exact = weights < Weights::past_16_bits || (weights != Weights::real && type != f32);
      check(random_network(random, size, shapes.at(i / 2), weights, direction), type,
            exact         ? 0
            : type == f32 ? 1e-5
                          : 1e-13);
    }
  }

  static void check_all_pairs(Weights weights, const std::vector<ElementType>& types) {
    for_each_network(weights, types, [](const Network& network, ElementType type, double tolerance) {
      const Reals expected = reference(network, every_vertex(network.vertices));
      for_each_candidate(network.view(), {.type = type}, [&](const ApspPlan& plan) {
        const Reals found = distances_of(plan);
        EXPECT_TRUE(agree(found, expected, tolerance));
        EXPECT_TRUE(agree(distances_of(plan), found)) << "in a second run";
      });
    });
  }
};

TEST_P(Candidates, CountHops) { check_all_pairs(Weights::unit, {f64, i32, f32, i64}); }
TEST_P(Candidates, AddSmallWeights) { check_all_pairs(Weights::small, {i32, f64, i64, f32}); }
TEST_P(Candidates, AddZeroWeights) { check_all_pairs(Weights::with_zeros, {f32, i32, f64}); }
TEST_P(Candidates, AddPast16Bits) { check_all_pairs(Weights::past_16_bits, {i32, f64, f32}); }
TEST_P(Candidates, AddPast32Bits) { check_all_pairs(Weights::past_32_bits, {i64, f64, f32}); }
TEST_P(Candidates, AddRealWeights) { check_all_pairs(Weights::real, {f32, f64}); }

TEST_P(Candidates, TakeAMatrix) {
  for (const Weights weights : {Weights::unit, Weights::past_16_bits, Weights::real}) {
    for_each_network(weights, {f64, f32}, [](const Network& network, ElementType type, double tolerance) {
      const Reals expected = reference(network, every_vertex(network.vertices));
      const Reals matrix = network.matrix();
      for_each_algorithm(
          weight_matrix(network.vertices, matrix, network.direction), {.type = type},
          [&](const ApspPlan& plan) { EXPECT_TRUE(agree(distances_of(plan), expected, tolerance)); });
    });
  }
}

TEST_P(Candidates, TakeSourcesInAnyOrderWithRepeats) {
  std::mt19937 random(1);
  for (const Weights weights : {Weights::unit, Weights::small, Weights::real}) {
    for_each_network(weights, {f64, f32}, [&](const Network& network, ElementType type, double tolerance) {
      const Vertices sources = random_vertices(random, network.vertices, 1 + random() % 2 * (random() % 150));
      const Reals expected = reference(network, sources);
      for_each_candidate(network.view(), {.type = type, .sources = sources}, [&](const ApspPlan& plan) {
        EXPECT_TRUE(agree(distances_of(plan), expected, tolerance));
      });
    });
  }
}

TEST_P(Candidates, KeepToALimit) {
  for (const Weights weights : {Weights::unit, Weights::with_zeros, Weights::real}) {
    for_each_network(weights, {f64}, [](const Network& network, ElementType type, double tolerance) {
      Reals expected = reference(network, every_vertex(network.vertices));
      std::ranges::replace_if(expected, [](double distance) { return distance > 3; }, inf);
      for_each_candidate(network.view(), {.type = type, .limit = 3}, [&](const ApspPlan& plan) {
        EXPECT_TRUE(agree(distances_of(plan), expected, tolerance));
      });
    });
  }
}

TEST_P(Candidates, StreamALargerGraphInBlocksWithinABudget) {
  std::mt19937 random(2);
  for (const auto& [shape, weights, direction] :
       {std::tuple(Shape::grid, Weights::small, Direction::directed),
        std::tuple(Shape::hubs, Weights::unit, Direction::undirected)}) {
    const Network network = random_network(random, 700, shape, weights, direction);
    const Reals expected = reference(network, every_vertex(network.vertices));
    for_each_algorithm(network.view(), {.budget_bytes = 6 << 20}, [&](const ApspPlan& plan) {
      Reals found;
      plan.for_each_block([&](const RowBlock& block) {
        EXPECT_EQ(block.first_row * plan.columns(), found.size());
        EXPECT_LE(block.distances.size * sizeof(double), 2 << 20);
        std::ranges::copy(as_reals(block.distances), std::back_inserter(found));
      });
      EXPECT_TRUE(agree(found, expected));
    });
  }
}

TEST_P(Candidates, AddPast53BitsExactly) {
  constexpr std::int64_t heavy = (std::int64_t{1} << 53) - 1;
  const Vertices from{0, 1, 2};
  const Vertices to{1, 2, 3};
  const std::vector<std::int64_t> weights{heavy, heavy, 1};
  for_each_candidate(edge_list(4, from, to).weighted(weights), {.type = i64}, [&](const ApspPlan& plan) {
    std::vector<std::int64_t> found(16);
    plan.distances(found);
    EXPECT_EQ(found[3], 2 * heavy + 1);
    EXPECT_EQ(found[12], unreachable<std::int64_t>);
  });
}

INSTANTIATE_TEST_SUITE_P(Apsp, Candidates, backends(), backend_name);

}  // namespace
}  // namespace warpfit::test
