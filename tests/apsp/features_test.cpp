// Sources, targets, terminals, negative weights and limits, mixed at random, through each form of answer.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "apsp/support.hpp"

namespace warpfit::test {
namespace {

/// Weights are multiples of 1/4, so every sum is exact.
struct Question {
  explicit Question(int seed) : network(0) {
    std::mt19937 random(seed);
    const auto one_in = [&](int count) { return random() % count == 0; };
    const std::int64_t vertices = 1 + random() % 70;
    const bool negative = one_in(3);
    network =
        random_network(random, vertices, static_cast<Shape>(random() % 6), static_cast<Weights>(random() % 3),
                       !negative && one_in(2) ? Direction::undirected : Direction::directed);
    const Vertices heights = random_vertices(random, negative ? 8 : 1, vertices);
    const double step = one_in(3) ? 0.25 : 1;
    for (std::size_t i = 0; i < network.weights.size(); ++i) {
      network.weights[i] = step * (network.weights[i] + heights[network.from[i]] - heights[network.to[i]]);
    }
    matrix = network.matrix();
    as_matrix = one_in(4);
    if (one_in(3)) network.terminals = random_vertices(random, vertices, 1 + vertices / 5);
    sources = one_in(2) ? every_vertex(vertices) : random_vertices(random, vertices, 1 + random() % 40);
    has_targets = one_in(2);
    targets = has_targets ? random_vertices(random, vertices, 1 + random() % (one_in(2) ? 4 : 90))
                          : every_vertex(vertices);
    limit = one_in(2) ? inf : static_cast<double>(random() % 12) - 1;
    type = step == 1 && one_in(2) ? (one_in(2) ? ElementType::i32 : ElementType::i64)
                                  : (one_in(2) ? ElementType::f32 : ElementType::f64);

    to_all = reference(network, sources);
    for (std::size_t row = 0; row < sources.size(); ++row) {
      for (const std::uint32_t target : targets)
        expected.push_back(distance(row, target) <= limit ? distance(row, target) : inf);
    }
  }

  [[nodiscard]] GraphView view() const {
    GraphView graph = as_matrix ? weight_matrix(network.vertices, matrix, network.direction) : network.view();
    graph.terminals = network.terminals;
    return graph;
  }

  [[nodiscard]] ApspOptions options(bool pairs) const {
    return {.type = type,
            .sources = sources,
            .targets = has_targets ? std::optional<Array>(targets) : std::nullopt,
            .limit = limit,
            .pairs = pairs};
  }

  [[nodiscard]] double distance(std::size_t row, std::uint32_t vertex) const {
    return to_all[row * network.vertices + vertex];
  }

  /// Whether a shortest route of this row may end with the arc.
  [[nodiscard]] bool may_use(std::size_t row, std::uint32_t from, std::uint32_t to) const {
    if (from >= network.vertices || (from != sources[row] && std::ranges::count(network.terminals, from) > 0))
      return false;
    double weight = matrix[from * network.vertices + to];
    if (network.direction == Direction::undirected)
      weight = std::min(weight, matrix[to * network.vertices + from]);
    return distance(row, from) + weight == distance(row, to);
  }

  Network network;
  Reals matrix, to_all, expected;
  Vertices sources, targets;
  bool as_matrix, has_targets;
  double limit;
  ElementType type;
};

testing::AssertionResult lead_to(const std::uint32_t* predecessors, std::int64_t vertices,
                                 std::uint32_t source) {
  for (std::int64_t start = 0; start < vertices; ++start) {
    std::int64_t vertex = start;
    for (std::int64_t steps = 0; steps < vertices && predecessors[vertex] != no_predecessor; ++steps)
      vertex = predecessors[vertex];
    if (predecessors[start] != no_predecessor &&
        (vertex != source || predecessors[vertex] != no_predecessor)) {
      return testing::AssertionFailure() << "from " << start << " they do not lead to " << source;
    }
  }
  return testing::AssertionSuccess();
}

class Features : public OnEachBackend {
 protected:
  static void for_each_question(int first_seed, bool pairs,
                                const std::function<void(const Question&, const ApspPlan&)>& check) {
    for (int seed = first_seed; seed < first_seed + 60 && !HasFailure(); ++seed) {
      SCOPED_TRACE("seed " + std::to_string(seed));
      const Question question(seed);
      for_each_algorithm(question.view(), question.options(pairs),
                         [&](const ApspPlan& plan) { check(question, plan); });
    }
  }
};

TEST_P(Features, DistancesMatchTheReferenceInEitherMemory) {
  for_each_question(0, false, [](const Question& question, const ApspPlan& plan) {
    EXPECT_TRUE(agree(distances_of(plan), question.expected));
    const Buffer on_host = plan.distances(Memory::host);
    Array answer = Span<const double>(on_host.as<double>().data, question.expected.size());
    answer.type = plan.type();
    EXPECT_TRUE(agree(as_reals(answer), question.expected));
  });
}

TEST_P(Features, PredecessorsFormTreesOfShortestRoutes) {
  for_each_question(100, false, [](const Question& question, const ApspPlan& plan) {
    Vertices before;
    ASSERT_TRUE(agree(distances_of(plan, &before), question.expected));
    for (std::size_t i = 0; i < before.size(); ++i) {
      const std::size_t row = i / plan.columns();
      const std::uint32_t target = question.targets[i % plan.columns()];
      const bool has_none = question.expected[i] == inf || target == question.sources[row];
      ASSERT_TRUE(has_none ? before[i] == no_predecessor : question.may_use(row, before[i], target))
          << "entry " << i;
    }
    // With negative weights, a route within the limit may pass through vertices beyond it.
    for (std::int64_t row = 0; row < plan.rows() && !question.has_targets && question.limit == inf; ++row) {
      ASSERT_TRUE(lead_to(&before[row * plan.columns()], plan.columns(), question.sources[row]));
    }
  });
}

TEST_P(Features, RoutesAreShortest) {
  for_each_question(200, false, [](const Question& question, const ApspPlan& plan) {
    for (std::size_t column = 0; column < question.targets.size(); ++column) {
      const Route route = plan.route(question.sources[0], question.targets[column]);
      ASSERT_EQ(route.distance, question.expected[column]);
      ASSERT_EQ(route.vertices.empty(), route.distance == inf);
      if (route.vertices.empty()) continue;
      EXPECT_EQ(route.vertices.front(), question.sources[0]);
      EXPECT_EQ(route.vertices.back(), question.targets[column]);
      for (std::size_t i = 1; i < route.vertices.size(); ++i)
        ASSERT_TRUE(question.may_use(0, route.vertices[i - 1], route.vertices[i]));
    }
  });
}

TEST_P(Features, PairsAreTheFiniteEntriesInOrder) {
  for_each_question(300, true, [](const Question& question, const ApspPlan& plan) {
    Reals found(question.expected.size(), inf);
    std::int64_t rows = 0;
    std::int64_t last = -1;
    plan.for_each_pair_block([&](const PairBlock& block) {
      ASSERT_EQ(block.first_row, rows);
      const Reals distances = as_reals(block.distances);
      for (std::int64_t row = 0; row < block.rows; ++row, ++rows) {
        for (std::int64_t i = block.offsets.data[row]; i < block.offsets.data[row + 1]; ++i) {
          const std::int64_t entry = rows * plan.columns() + block.columns.data[i];
          ASSERT_LT(std::exchange(last, entry), entry);
          ASSERT_NE(found.at(entry) = distances.at(i), inf);
        }
      }
    });
    EXPECT_EQ(rows, plan.rows());
    EXPECT_TRUE(agree(found, question.expected));
  });
}

TEST_P(Features, CentralitiesSumUpEachRow) {
  const auto check = [](const Question& question, const ApspPlan& plan) {
    std::int64_t done = 0;
    const std::vector<Centrality> found = plan.centralities([&](std::int64_t rows) { done = rows; });
    ASSERT_EQ(done, plan.rows());
    for (std::int64_t row = 0; row < plan.rows(); ++row) {
      Centrality expected;
      for (std::int64_t column = 0; column < plan.columns(); ++column) {
        const double distance = question.expected[row * plan.columns() + column];
        if (distance == inf || question.targets[column] == question.sources[row]) continue;
        expected.eccentricity =
            expected.reached++ == 0 ? distance : std::max(expected.eccentricity, distance);
        expected.total += distance;
        expected.harmonic += distance != 0 ? 1 / distance : 0;
      }
      ASSERT_TRUE(agree({static_cast<double>(found[row].reached), found[row].total, found[row].eccentricity},
                        {static_cast<double>(expected.reached), expected.total, expected.eccentricity}));
      ASSERT_NEAR(found[row].harmonic, expected.harmonic, 1e-10);
    }
  };
  for (const bool pairs : {false, true}) for_each_question(400, pairs, check);
}

TEST_P(Features, PredecessorsDoNotLoopWhereSumsRoundOrZerosRunLong) {
  std::mt19937 random(1);
  for (const Shape shape : {Shape::grid, Shape::path, Shape::sparse}) {
    Network network = random_network(random, 150, shape, Weights::real, Direction::undirected);
    for (std::size_t i = 0; i < network.weights.size(); ++i) {
      if (shape == Shape::path ? i % 100 != 0 : i % 3 == 0) network.weights[i] = i % 2 == 0 ? 0 : 1e-20;
    }
    for_each_algorithm(network.view(), {.type = ElementType::f32}, [&](const ApspPlan& plan) {
      Vertices before;
      const Reals distances = distances_of(plan, &before);
      EXPECT_EQ(std::ranges::count(before, no_predecessor), 150 + std::ranges::count(distances, inf));
      for (std::uint32_t row = 0; row < 150; ++row) ASSERT_TRUE(lead_to(&before[row * 150], 150, row));
    });
  }
}

TEST_P(Features, NegativeRealWeightsAddUpAlongTheirRoutes) {
  std::mt19937 random(4);
  for (const Shape shape : {Shape::grid, Shape::hubs, Shape::dense}) {
    Network network = random_network(random, 120, shape, Weights::real, Direction::directed);
    const Vertices heights = random_vertices(random, 1000, 120);
    for (std::size_t i = 0; i < network.weights.size(); ++i) {
      network.weights[i] += 0.1 * heights[network.from[i]] - 0.1 * heights[network.to[i]];
    }
    // No routes tie, so the reference makes the very same additions.
    const Reals expected = reference(network, every_vertex(120));
    for_each_algorithm(network.view(), {},
                       [&](const ApspPlan& plan) { EXPECT_TRUE(agree(distances_of(plan), expected)); });
  }
}

TEST_P(Features, ANegativeCycleIsFoundWhereverOneIs) {
  std::mt19937 random(5);
  int cycles = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const std::int64_t n = 20;
    Network network = random_network(random, n, Shape::sparse, Weights::small, Direction::directed);
    for (double& weight : network.weights) weight -= 3;
    const Reals arcs = network.matrix();
    Reals walks = arcs;
    for (std::int64_t i = 0; i < n * n * n; ++i) {
      const std::int64_t via = i / (n * n);
      walks[i % (n * n)] = std::min(walks[i % (n * n)], walks[i / n % n * n + via] + walks[via * n + i % n]);
    }
    const bool has_one =
        std::ranges::any_of(every_vertex(n), [&](std::uint32_t v) { return walks[v * (n + 1)] < 0; });
    try {
      plan(network.view());
      ASSERT_FALSE(has_one) << "trial " << trial;
    } catch (const NegativeCycleError& error) {
      double weight = 0;
      for (std::size_t i = 0; i < error.cycle.size(); ++i)
        weight += arcs[error.cycle[i] * n + error.cycle[(i + 1) % error.cycle.size()]];
      ASSERT_LT(weight, 0) << "trial " << trial;
      ++cycles;
    }
  }
  EXPECT_GT(cycles, 10);
  EXPECT_LT(cycles, 90);
}

TEST_P(Features, ManyBlocksGiveTheSameAnswerAndSurviveACallbackThatThrows) {
  std::mt19937 random(2);
  Network network = random_network(random, 2600, Shape::grid, Weights::small, Direction::directed);
  network.terminals = {5, 9};
  const Vertices sources = random_vertices(random, 2600, GetParam() == Backend::cuda ? 2600 : 300);
  const ApspPlan streamed =
      plan(network.view(), {.sources = sources, .budget_bytes = sources.size() * 200'000});
  EXPECT_THROW(streamed.for_each_block([](const RowBlock&) { throw std::range_error("full"); },
                                       {.predecessors = true}),
               std::range_error);
  Vertices expected_before;
  const Reals expected = distances_of(plan(network.view(), {.sources = sources}), &expected_before);
  EXPECT_TRUE(agree(expected, reference(network, sources)));
  Reals found(expected.size());
  Vertices before(found.size());
  streamed.distances(found, before);
  EXPECT_TRUE(agree(found, expected));
  EXPECT_TRUE(before == expected_before);
}

TEST_P(Features, FewTargetsAreSearchedFromTheirSide) {
  std::mt19937 random(3);
  const Network network = random_network(random, 300, Shape::grid, Weights::small, Direction::directed);
  const Vertices target{7};
  const ApspPlan column = plan(network.view(), {.targets = target});
  EXPECT_NE(column.explain().layout.find("from the targets"), std::string::npos);
  const Reals all = reference(network, every_vertex(300));
  const Reals found = distances_of(column);
  for (std::size_t row = 0; row < 300; ++row) ASSERT_EQ(found[row], all[row * 300 + 7]);
}

INSTANTIATE_TEST_SUITE_P(Apsp, Features, backends(), backend_name);

}  // namespace
}  // namespace warpfit::test
