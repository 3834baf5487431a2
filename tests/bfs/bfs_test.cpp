#include <gmock/gmock.h>
#include <omp.h>

#include <algorithm>
#include <deque>
#include <future>
#include <random>
#include <thread>

#include "spmv/support.hpp"

namespace warpfit::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Ints = std::vector<int>;
using Numbers = std::vector<std::uint32_t>;

struct Tree {
  Numbers levels;
  Numbers parents;
  bool operator==(const Tree&) const = default;
};

struct Arcs {
  int vertices;
  Ints from;
  Ints to;
  Direction direction = Direction::directed;
  Ints terminals = {};

  [[nodiscard]] GraphView view() const {
    GraphView graph = edge_list(vertices, from, to, direction);
    graph.terminals = terminals;
    return graph;
  }
};

Tree serial_search(const Arcs& arcs, const Ints& sources, std::uint32_t limit) {
  std::vector<Ints> out(arcs.vertices);
  for (std::size_t i = 0; i < arcs.from.size(); ++i) {
    out[arcs.from[i]].push_back(arcs.to[i]);
    if (arcs.direction == Direction::undirected) out[arcs.to[i]].push_back(arcs.from[i]);
  }
  for (const int terminal : arcs.terminals) {
    if (std::ranges::count(sources, terminal) == 0) out[terminal].clear();
  }
  Tree tree{Numbers(arcs.vertices, unreached), Numbers(arcs.vertices, unreached)};
  for (const int source : sources) tree.levels[source] = 0;
  for (std::deque<int> queue(sources.begin(), sources.end()); !queue.empty(); queue.pop_front()) {
    const std::uint32_t vertex = queue.front();
    const std::uint32_t level = tree.levels[vertex] + 1;
    for (const int next : out[vertex]) {
      if (level > limit || tree.levels[next] < level) continue;
      if (std::exchange(tree.levels[next], level) == unreached) queue.push_back(next);
      tree.parents[next] = std::min(tree.parents[next], vertex);
    }
  }
  return tree;
}

/// Searches in the plan's own memory, once without parents and once with them.
Tree tree_of(const BfsPlan& plan, const Ints& sources, std::uint32_t limit = unreached) {
  const Numbers poison(plan.vertices(), 7);
  const Resident alone(poison, plan.backend());
  const Resident levels(poison, plan.backend());
  const Resident parents(poison, plan.backend());
  plan.search(sources, alone.span(), {limit});
  plan.search(sources, levels.span(), {limit, parents.span()});
  Tree tree{levels.get(), parents.get()};
  EXPECT_TRUE(alone.get() == tree.levels);
  return tree;
}

/// Dense clumps in a row, joined by paths, so that a search goes from pushing to pulling and back several
/// times.
Arcs random_graph(std::mt19937& random, int vertices) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Arcs arcs{vertices, {}, {}, Direction(below(2))};
  const int clump = std::max(1, vertices / (1 + below(3)));
  const int degree = below(24);
  for (int vertex = 0; vertex < vertices; ++vertex) {
    const bool on_path = vertex % clump >= clump - 5;
    for (int k = on_path ? 1 : below(degree + 2); k > 0; --k) {
      const int near = vertex / clump * clump + below(below(2) == 0 ? clump : 1 + below(clump));
      arcs.from.push_back(vertex);
      arcs.to.push_back(std::min(on_path ? vertex + 1 : near, vertices - 1));
    }
  }
  for (int k = below(2) * vertices / 4; k > 0; --k) arcs.terminals.push_back(below(vertices));
  return arcs;
}

/// A grid whose frontier is never large, with a hub now and then that floods it.
Arcs grid_with_hubs(std::mt19937& random, int side, int hubs) {
  Arcs arcs{side * side, {}, {}, Direction::undirected};
  const auto join = [&](int from, int to) {
    arcs.from.push_back(from);
    arcs.to.push_back(to);
  };
  for (int vertex = 0; vertex < arcs.vertices; ++vertex) {
    if (vertex % side > 0) join(vertex - 1, vertex);
    if (vertex >= side) join(vertex - side, vertex);
  }
  for (int hub = 0; hub < hubs; ++hub) {
    const int centre = static_cast<int>(random() % (side * side));
    for (int leaves = 20 * side << 2 * hub; leaves > 0; --leaves) join(centre, arcs.vertices++);
  }
  return arcs;
}

template <class F>
void expect_refusal(F call, const std::string& words) {
  EXPECT_THAT(call, testing::ThrowsMessage<InputError>(HasSubstr(words)));
}

const Arcs path{4, {0, 1, 2}, {1, 2, 3}, Direction::undirected};

class Bfs : public OnEachTarget {
 protected:
  static BfsPlan plan_of(const GraphView& graph) {
    return BfsPlan(graph, {.backend = backend(), .candidate = GetParam().algorithm});
  }
};

TEST_P(Bfs, EachVertexCountsFromTheNearestSource) {
  const Tree tree = tree_of(plan_of(path.view()), {0, 0, 3});
  EXPECT_THAT(tree.levels, ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(tree.parents, ElementsAre(unreached, 0, 3, unreached));
}

TEST_P(Bfs, DirectedEdgesGoOneWay) {
  const BfsPlan plan = plan_of(adjacency(4, Ints{0, 1, 2, 3, 3}, path.to));
  EXPECT_THAT(tree_of(plan, {1}).levels, ElementsAre(unreached, 0, 1, 2));
  EXPECT_THAT(tree_of(plan, {1}, 1).levels, ElementsAre(unreached, 0, 1, unreached));
}

TEST_P(Bfs, ATerminalStartsOrEndsARouteAndIsNotPassed) {
  Arcs arcs = path;
  arcs.terminals = {0, 2};
  EXPECT_THAT(tree_of(plan_of(arcs.view()), {0}).levels, ElementsAre(0, 1, 2, unreached));
}

TEST_P(Bfs, NoSourceReachesNothing) {
  EXPECT_THAT(tree_of(plan_of(path.view()), {}).levels, testing::Each(unreached));
  EXPECT_THAT(tree_of(plan_of(edge_list(0, {}, {})), {}).levels, testing::IsEmpty());
}

TEST_P(Bfs, BadInputIsRefusedByName) {
  const BfsPlan plan = plan_of(edge_list(3, Ints{0}, Ints{1}));
  Numbers levels(3);
  Numbers few(2);
  expect_refusal([&] { plan.search(Ints{0, 3}, levels); }, "source 3");
  expect_refusal([&] { plan.search(Ints{0}, few); }, "levels have 2");
  expect_refusal([&] { plan.search(Ints{0}, levels, {.parents = levels}); }, "overlap");
  expect_refusal([] { plan_of(edge_list(3, Ints{0, 1}, Ints{1, -1})); }, "end -1, at place 1");
  expect_refusal([] { plan_of(edge_list(3, Ints{0, 1}, Ints{1})); }, "2 starts and 1 ends");
  expect_refusal([] { plan_of(adjacency(2, Ints{0, 3, 2}, Ints{1, 0})); }, "offset of vertex 1 is 3");
  EXPECT_THROW(plan_of(edge_list(max_dimension + 1, {}, {})), LimitError);
}

TEST_P(Bfs, RandomGraphsAgreeWithASerialSearchOnAnyNumberOfThreads) {
  const int threads = omp_get_max_threads();
  for (int seed = 0; seed < (backend() == Backend::cpu ? 300 : 40); ++seed) {
    std::mt19937 random(seed);
    omp_set_num_threads(1 + seed % 2);
    const Arcs arcs = random_graph(random, 1 + static_cast<int>(random() % (seed < 6 ? 100'000 : 600)));
    const BfsPlan plan = plan_of(arcs.view());
    for (const std::uint32_t limit : {unreached, unreached, static_cast<std::uint32_t>(random() % 6)}) {
      Ints sources(random() % 8 == 0 ? 1 + std::min(arcs.vertices / 10, 5000) : 1);
      for (int& source : sources) source = static_cast<int>(random() % arcs.vertices);
      ASSERT_TRUE(tree_of(plan, sources, limit) == serial_search(arcs, sources, limit)) << "seed " << seed;
    }
  }
  omp_set_num_threads(threads);
}

TEST_P(Bfs, AFrontierThatGrowsAndShrinksAgreesWithASerialSearch) {
  for (int hubs = 0; hubs < 4; ++hubs) {
    std::mt19937 random(hubs);
    const Arcs arcs = grid_with_hubs(random, 150, hubs);
    const Ints sources{static_cast<int>(random() % (150 * 150))};
    ASSERT_TRUE(tree_of(plan_of(arcs.view()), sources) == serial_search(arcs, sources, unreached))
        << hubs << " hubs";
  }
}

TEST_P(Bfs, BrieflySpreadsOverTheBlocksAndPulls) {
  std::mt19937 random(1);
  Arcs clump{1500, {}, {}};
  for (int edge = 0; edge < 40'000; ++edge) {
    clump.from.push_back(static_cast<int>(random() % clump.vertices));
    clump.to.push_back(static_cast<int>(random() % clump.vertices));
  }
  for (const Arcs& arcs : {grid_with_hubs(random, 8, 4), clump})
    EXPECT_TRUE(tree_of(plan_of(arcs.view()), {0}) == serial_search(arcs, {0}, unreached));
}

TEST_P(Bfs, ASmallDenseGraphAgreesWithASerialSearch) {
  Arcs arcs{700, {}, {}};
  for (int edge = 0; edge < 200'000; ++edge) {
    arcs.from.push_back(edge / 300);
    arcs.to.push_back((edge / 300 + edge % 300) % arcs.vertices);
  }
  EXPECT_TRUE(tree_of(plan_of(arcs.view()), {5}) == serial_search(arcs, {5}, unreached));
}

TEST_P(Bfs, ArraysMayLieInEitherMemory) {
  const Resident from(path.from, backend());
  const Resident to(path.to, backend());
  const Resident sources(Ints{1}, backend());
  Tree tree{Numbers(4), Numbers(4)};
  plan_of(edge_list(4, from.span(), to.span()))
      .search(sources.span(), tree.levels, {.parents = tree.parents});
  EXPECT_THAT(tree.levels, ElementsAre(unreached, 0, 1, 2));
  EXPECT_THAT(tree.parents, ElementsAre(unreached, unreached, 1, 2));
}

TEST_P(Bfs, ANewThreadPlansFromArraysThatAnotherMade) {
  const Resident from(path.from, backend());
  const Resident to(path.to, backend());
  Numbers levels(4);
  std::async(std::launch::async, [&] {
    plan_of(edge_list(4, from.span(), to.span())).search(Ints{0}, levels);
  }).get();
  EXPECT_THAT(levels, ElementsAre(0, 1, 2, 3));
}

TEST_P(Bfs, ThreadsShareAPlan) {
  std::mt19937 random(1);
  const Arcs arcs = random_graph(random, 3000);
  const BfsPlan plan = plan_of(arcs.view());
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int source = 0; source < 4; ++source) {
    threads.emplace_back([&, source] {
      const Tree expected = serial_search(arcs, {source}, unreached);
      for (int run = 0; run < 20; ++run) EXPECT_TRUE(tree_of(plan, {source}) == expected);
    });
  }
}

std::vector<Target> search_targets() {
  std::vector<Target> targets = targets_of(Backend::cuda, {"", "keep barrier=grid", "keep barrier=block",
                                                           "share barrier=grid", "share barrier=launch"});
  targets.push_back({Backend::cpu, ""});
  targets.push_back({Backend::cpu, "queue"});
  return targets;
}

INSTANTIATE_TEST_SUITE_P(Search, Bfs, testing::ValuesIn(search_targets()), testing::PrintToStringParamName());

TEST(Candidates, each_on_cuda_agrees_with_a_serial_search) {
  if (!has_gpu()) GTEST_SKIP() << why_no_gpu();
  std::mt19937 random(3);
  for (const Arcs& arcs : {grid_with_hubs(random, 100, 3), random_graph(random, 60'000)}) {
    const Tree expected = serial_search(arcs, {1}, unreached);
    const BfsPlan any(arcs.view());
    for (const PricedCandidate& candidate : any.explain().candidates) {
      EXPECT_TRUE(tree_of(BfsPlan(arcs.view(), {.candidate = candidate.name}), {1}) == expected)
          << candidate.name;
    }
  }
}

}  // namespace
}  // namespace warpfit::test
