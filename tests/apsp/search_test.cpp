// The searches from each source, on graphs large enough to take the paths that small ones never do.
#include <algorithm>

#include "apsp/relax/lanes.hpp"
#include "apsp/relax/search_cpu.hpp"
#include "apsp/support.hpp"
#include "primitives/registers.hpp"

namespace warpfit::test {
namespace {

Reals within(Reals distances, double limit) {
  std::ranges::replace_if(distances, [&](double distance) { return distance > limit; }, inf);
  return distances;
}

/// The pairs of a plan, spread out into rows.
Reals pairs_of(const ApspPlan& plan) {
  Reals found(plan.rows() * plan.columns(), inf);
  plan.for_each_pair_block([&](const PairBlock& block) {
    const Reals distances = as_reals(block.distances);
    for (std::int64_t row = 0; row < block.rows; ++row) {
      const std::int64_t* const offsets = block.offsets.data + row;
      for (std::int64_t i = offsets[0]; i < offsets[1]; ++i) {
        found.at((block.first_row + row) * plan.columns() + block.columns.data[i]) = distances[i];
      }
    }
  });
  return found;
}

class Searches : public OnEachBackend {
 protected:
  /// Every candidate of the algorithm must give the reference's very bits.
  void check(const std::string& algorithm, const Network& network, const Vertices& sources,
             ApspOptions options = {}) {
    const Reals expected = within(reference(network, sources), options.limit);
    options.sources = sources;
    options.candidate = algorithm;
    const Explanation offered = plan(network.view(), options).explain();
    for (const PricedCandidate& candidate : offered.candidates) {
      if (!candidate.name.starts_with(algorithm)) continue;
      options.candidate = candidate.name;
      const ApspPlan forced = plan(network.view(), options);
      EXPECT_TRUE(agree(distances_of(forced), expected)) << candidate.name;
      if (options.limit < inf) {
        EXPECT_TRUE(agree(pairs_of(forced), expected)) << candidate.name;
      }
    }
  }

  std::mt19937 random_{1};
};

Network one_hub() {
  Network network(300);
  for (int i = 1; i < 300; ++i) network.add(0, i, 1 + i % 7);
  for (int i = 1; i < 300; ++i) network.add(i, i * 7 % 300, 2);
  return network;
}

TEST_P(Searches, RelaxSharesAHubAmongWarps) { check("relax", one_hub(), {0}, {.limit = 6}); }

TEST_P(Searches, BrieflyRelaxRunsInEachKindOfTeam) {
  if (GetParam() == Backend::cpu) GTEST_SKIP() << "these are a GPU's teams";
  check("relax threads=128", one_hub(), {0}, {.limit = 6});
  check("relax barrier=grid", one_hub(), {0});
  check("relax lanes=32", one_hub(), {0, 1});
}

TEST_P(Searches, BrieflyBitsTakeAPartOfAStrip) {
  const Network network = random_network(random_, 150, Shape::hubs, Weights::unit, Direction::undirected);
  check("bits", network, random_vertices(random_, network.vertices, 77));
}

TEST_P(Searches, RelaxTakesMoreHubsThanABlockCanPutBy) {
  Network network(900);
  std::uniform_real_distribution<double> weight(0, 9);
  for (int hub = 0; hub < 90; ++hub) {
    for (int i = 0; i < 300 + 5 * hub; ++i) network.add(hub, (hub + i) % 900, weight(random_));
  }
  check("relax", network, {0, 899, 7});
}

TEST_P(Searches, RelaxTakesMoreVerticesThanSharedMemoryHolds) {
  for (const Weights weights : {Weights::with_zeros, Weights::real}) {
    const Network network = random_network(random_, 70'000, Shape::sparse, weights, Direction::undirected);
    check("relax", network, random_vertices(random_, network.vertices, 2));
  }
}

TEST_P(Searches, RelaxLeavesNothingBehindForTheNextSource) {
  const Network network = random_network(random_, 9000, Shape::grid, Weights::small, Direction::undirected);
  const Vertices sources = random_vertices(random_, network.vertices, 70);
  for (const double limit : {inf, 40.0})
    check("relax", network, sources, {.limit = limit, .budget_bytes = 3 << 20});
}

// Numbered at random, a path turns back on itself too often for sweeps, which must give up.
TEST_P(Searches, RelaxFollowsALongPath) {
  const Network network = random_network(random_, 3000, Shape::path, Weights::small, Direction::undirected);
  check("relax", network, random_vertices(random_, network.vertices, 100));
}

TEST_P(Searches, RelaxListsFarMorePairsThanItExpected) {
  Network network(5000, {}, Direction::undirected);
  for (int i = 1; i < 40; ++i) network.add(0, i, 0.25);
  check("relax", network, {0, 5, 4999, 39}, {.limit = 0.5});
}

TEST_P(Searches, RelaxIsChosenForThePairsOfAGraphInManyPieces) {
  const Network network(100'000, {{0, 1, 1}});
  const ApspPlan chosen = plan(network.view(), {.limit = 5, .pairs = true});
  ASSERT_TRUE(chosen.explain().chosen().name.starts_with("relax threads")) << chosen;
  std::size_t pairs = 0;
  chosen.for_each_pair_block([&](const PairBlock& block) { pairs += block.columns.size; });
  EXPECT_EQ(pairs, 100'001);
}

TEST_P(Searches, RelaxKeepsADistanceThatEqualsTheLimit) {
  const Network network(4, {{0, 1, 0.1}, {1, 2, 0.2}, {2, 3, 0}});
  for (const double limit : {0.1 + 0.2, 0.3, 0.0}) check("relax", network, {0, 2}, {.limit = limit});
}

TEST_P(Searches, BitsTakeSeveralPassesAndAPartOfAStrip) {
  for (const Shape shape : {Shape::hubs, Shape::grid}) {
    const Network network = random_network(random_, 400, shape, Weights::unit, Direction::directed);
    const Vertices sources = random_vertices(random_, network.vertices, 2 * 1024 + 77);
    check("bits", network, sources);
    check("bits", network, sources, {.budget_bytes = 3 << 20});
  }
}

TEST_P(Searches, BitsCountLevelsOfManyDigits) {
  Network network(1025);
  for (int i = 1; i < 1025; ++i) network.add(i - 1, i, 1);
  check("bits", network, {0, 1, 1024, 513});
  for (const double limit : {0, 255, 256}) check("bits", network, {0, 700}, {.limit = limit});
}

TEST_P(Searches, BitsScaleByACommonWeight) {
  Network network = random_network(random_, 150, Shape::grid, Weights::unit, Direction::directed);
  for (const double weight : {2.5, 7.0, 0.0}) {
    std::ranges::fill(network.weights, weight);
    for (const double limit : {inf, 35.0}) check("bits", network, every_vertex(150), {.limit = limit});
  }
}

TEST_P(Searches, BitsDeclineWeightsThatAreOnlyNearlyEqual) {
  const Network network(3, {{0, 1, 1e6}, {1, 2, 1e6 + 1}});
  EXPECT_THROW(plan(network.view(), {.candidate = "bits"}), InputError);
}

INSTANTIATE_TEST_SUITE_P(Apsp, Searches, backends(), backend_name);

/// A graph as the CPU's searches take it.
class CpuSearches : public testing::Test {
 protected:
  static constexpr std::uint32_t vertices = 61;

  CpuSearches() {
    const Reals matrix = network_.matrix();
    for (std::uint32_t i = 0; i < vertices * vertices; ++i) {
      if (matrix[i] < inf) {
        neighbours_.push_back(i % vertices);
        weights_.push_back(matrix[i]);
      }
      if ((i + 1) % vertices == 0) offsets_.push_back(std::ssize(weights_));
    }
  }

  [[nodiscard]] apsp::Arcs arcs() const { return {offsets_.data(), neighbours_.data(), weights_.data()}; }

  std::mt19937 random_{2};
  Network network_ = random_network(random_, vertices, Shape::sparse, Weights::real, Direction::directed);

 private:
  std::vector<std::int64_t> offsets_{0};
  Vertices neighbours_;
  Reals weights_;
};

TEST_F(CpuSearches, TurnToTheHeapAtAnyPoint) {
  for (const int patience : {0, 1, 30, 100}) {
    on_cpu::Search<double> search(arcs(), vertices, inf, patience);
    for (const std::uint32_t source : {0, 59}) {
      Reals found(vertices);
      search.fill({&source, 1}, found.data());
      EXPECT_TRUE(agree(found, reference(network_, {source})));
    }
  }
}

TEST_F(CpuSearches, FillLanesInRegistersOfEveryWidth) {
  const Vertices sources{3, 60, 3, 17, 0};
  for (const int bytes : on_cpu::register_widths()) {
    for (const auto order : {on_cpu::LaneOrder::sweeps, on_cpu::LaneOrder::nearest_first}) {
      Reals found(sources.size() * vertices);
      const apsp::Block block{
          nullptr, std::ssize(sources), sources.data(), sources.data(), {found.data(), vertices}};
      on_cpu::LaneSearch<double> search(arcs(), vertices, inf, order, INT32_MAX, bytes);
      ASSERT_TRUE(search.fill(block, every_vertex(block.count)));
      EXPECT_TRUE(agree(found, reference(network_, sources))) << bytes;
    }
  }
}

}  // namespace
}  // namespace warpfit::test
