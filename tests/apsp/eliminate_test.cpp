// Elimination on graphs large enough for deep trees, wide boundaries and several sweeps.
#include <gmock/gmock.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <string>

#include "apsp/support.hpp"
#include "primitives/registers.hpp"

namespace warpfit::test {
namespace {

using enum ElementType;
using testing::StartsWith;

constexpr std::array directions{Direction::directed, Direction::undirected};

/// Each arc has a weight of its own.
Network cube(std::mt19937& random, int side, Direction direction) {
  Network network(side * side * side, {}, direction);
  for (int u = 0; u < network.vertices; ++u) {
    for (const int step : {1, side, side * side}) {
      if (u / step % side == 0) continue;
      network.add(u, u - step, 1 + random() % 50);
      network.add(u - step, u, 1 + random() % 50);
    }
  }
  return network;
}

bool is_offered(const ApspPlan& plan) {
  return std::ranges::any_of(plan.explain().candidates,
                             [](const auto& candidate) { return candidate.name.starts_with("eliminate"); });
}

int levels_of(const ApspPlan& plan) {
  const std::string& layout = plan.explain().layout;
  return std::stoi(layout.substr(layout.find(" on ") + 4));
}

class Eliminate : public OnEachBackend {
 protected:
  /// The whole answer and a few rows of it take different ways on the GPU.
  static void check(const Network& network, ElementType type, double tolerance,
                    std::initializer_list<std::string> settings) {
    std::mt19937 random(1);
    const Vertices sources = random_vertices(random, network.vertices, 139);
    const Reals all = reference(network, every_vertex(network.vertices));
    const Reals some = reference(network, sources);
    for (const std::string& setting : settings) {
      SCOPED_TRACE(setting);
      ApspOptions options{.type = type, .candidate = "eliminate" + setting};
      EXPECT_TRUE(agree(distances_of(plan(network.view(), options)), all, tolerance));
      options.sources = sources;
      EXPECT_TRUE(agree(distances_of(plan(network.view(), options)), some, tolerance));
    }
  }

  static void check_shapes(Weights weights, ElementType type, double tolerance) {
    std::mt19937 random(2);
    for (const Shape shape : {Shape::sparse, Shape::grid, Shape::hubs, Shape::path, Shape::islands}) {
      for (const Direction direction : directions) {
        SCOPED_TRACE(testing::Message()
                     << "shape " << static_cast<int>(shape) << ", direction " << static_cast<int>(direction));
        check(random_network(random, 411, shape, weights, direction), type, tolerance,
              {"", " core=0", " core=3", " core=133"});
      }
    }
  }
};

TEST_P(Eliminate, AddsIntegersWhateverTheCore) { check_shapes(Weights::with_zeros, i32, 0); }
TEST_P(Eliminate, WidensIntegersWhateverTheCore) { check_shapes(Weights::past_16_bits, f64, 0); }
TEST_P(Eliminate, AddsFloatsWhateverTheCore) { check_shapes(Weights::real, f32, 1e-5); }
TEST_P(Eliminate, AddsDoublesWhateverTheCore) { check_shapes(Weights::real, f64, 1e-13); }

TEST_P(Eliminate, BrieflyTakesACubeWithACore) {
  std::mt19937 random(3);
  check(cube(random, 5, Direction::directed), f32, 0, {" core=9"});
}

TEST_P(Eliminate, TakesBoundariesOfSeveralWarps) {
  std::mt19937 random(3);
  for (const Direction direction : directions)
    check(cube(random, 8, direction), i64, 0, {" core=0", " core=90"});
}

TEST_P(Eliminate, TakesAGraphThatIsAllCoreOrHasNoArcs) {
  std::mt19937 random(4);
  check(cube(random, 3, Direction::directed), f32, 0, {" core=27"});
  check(Network(70), i32, 0, {" core=0"});
}

TEST_P(Eliminate, SweepsSeveralTimesWithinASmallBudget) {
  std::mt19937 random(5);
  const Network network = random_network(random, 1100, Shape::grid, Weights::small, Direction::directed);
  const Reals expected = reference(network, every_vertex(network.vertices));
  const ApspPlan small = plan(network.view(), {.budget_bytes = 1'600'000, .candidate = "eliminate core=40"});
  Reals streamed;
  int blocks = 0;
  small.for_each_block([&](const RowBlock& block) {
    std::ranges::copy(as_reals(block.distances), std::back_inserter(streamed));
    ++blocks;
  });
  EXPECT_GT(blocks, 4);
  EXPECT_TRUE(agree(streamed, expected));
  EXPECT_TRUE(agree(distances_of(small), expected));
  EXPECT_LT(small.explain().bytes, expected.size() * sizeof(double) / 4);
}

TEST_P(Eliminate, KeepsLongPathsAndStarsShallow) {
  constexpr int vertices = 50'000;
  Network path(vertices, {}, Direction::undirected);
  Network star = path;
  for (int v = 1; v < vertices; ++v) {
    path.add(v - 1, v, v % 7);
    star.add(0, v, v % 7);
  }
  const Vertices sources{0, 31'000, vertices - 1};
  for (const Network& network : {path, star}) {
    const ApspPlan eliminated = plan(network.view(), {.sources = sources, .candidate = "eliminate core=0"});
    EXPECT_LT(levels_of(eliminated), 12);
    EXPECT_TRUE(agree(distances_of(eliminated), reference(network, sources)));
  }
}

TEST_P(Eliminate, IsChosenForAllPairsOfAMeshAndNotTriedForOneSource) {
  std::mt19937 random(6);
  const Network mesh = random_network(random, 40'000, Shape::grid, Weights::small, Direction::undirected);
  EXPECT_THAT(plan(mesh.view()).explain().chosen().name, StartsWith("eliminate"));
  EXPECT_FALSE(is_offered(plan(mesh.view(), {.sources = Vertices{7}})));
}

TEST_P(Eliminate, LosesOnAGraphThatFillsIn) {
  std::mt19937 random(7);
  Network network(40'000, {}, Direction::undirected);
  for (int i = 0; i < 8 * network.vertices; ++i) network.add(i / 8, random() % network.vertices, 1 + i % 9);
  const Vertices sources = random_vertices(random, network.vertices, 2000);
  EXPECT_FALSE(is_offered(plan(network.view(), {.sources = sources})));
}

INSTANTIATE_TEST_SUITE_P(Apsp, Eliminate, backends(), backend_name);

TEST(EliminateOnCpu, GivesTheSameBitsWithAnyRegistersAndThreads) {
  std::mt19937 random(8);
  const int threads = omp_get_max_threads();
  for (const auto& [weights, type] : {std::pair{Weights::small, i32},
                                      {Weights::small, f32},
                                      {Weights::small, f64},
                                      {Weights::small, i64},
                                      {Weights::real, f32},
                                      {Weights::real, f64}}) {
    const Network network = random_network(random, 301, Shape::sparse, weights, Direction::directed);
    const auto distances = [&, type = type](const std::string& setting) {
      return distances_of(
          ApspPlan(network.view(),
                   {.backend = Backend::cpu, .type = type, .candidate = "eliminate core=9" + setting}));
    };
    const Reals widest = distances("");
    EXPECT_TRUE(agree(widest, reference(network, every_vertex(network.vertices)), 1e-5));
    for (const int bytes : on_cpu::register_widths()) {
      omp_set_num_threads(bytes == 16 ? 1 : 3);
      EXPECT_TRUE(agree(distances(" registers=" + std::to_string(bytes)), widest)) << bytes << " bytes";
    }
    omp_set_num_threads(threads);
  }
}

}  // namespace
}  // namespace warpfit::test
