#include <map>
#include <numeric>

#include "iterate/support.hpp"

namespace warpfit::test {
namespace {

using Ints = std::vector<int>;
using Reals = std::vector<double>;
using testing::DoubleNear;
using testing::Pointwise;

struct Web {
  int vertices;
  Ints from;
  Ints to;
  Direction direction = Direction::directed;
  Reals weights = {};
  Reals jump = {};
  Reals dangling = {};

  [[nodiscard]] GraphView view() const { return edge_list(vertices, from, to, direction).weighted(weights); }
};

Reals shares_of(Reals numbers) {
  const double total = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  for (double& each : numbers) each /= total;
  return numbers;
}

Reals serial_ranks(const Web& web, double damping) {
  std::map<std::pair<int, int>, double> arcs;
  for (std::size_t i = 0; i < web.from.size(); ++i) {
    const auto add = [&](int u, int v) {
      arcs[{u, v}] = web.weights.empty() ? 1 : arcs[{u, v}] + web.weights[i];
    };
    add(web.from[i], web.to[i]);
    if (web.direction == Direction::undirected && web.from[i] != web.to[i]) add(web.to[i], web.from[i]);
  }
  Reals out(web.vertices);
  for (const auto& [arc, weight] : arcs) out[arc.first] += weight;
  const Reals jump = shares_of(web.jump.empty() ? Reals(web.vertices, 1) : web.jump);
  const Reals dangling = web.dangling.empty() ? jump : shares_of(web.dangling);
  Reals ranks = jump;
  for (int step = 0; std::pow(damping, step) > 1e-14; ++step) {
    double lost = 0;
    for (int v = 0; v < web.vertices; ++v) lost += out[v] == 0 ? ranks[v] : 0;
    Reals next(web.vertices);
    for (int v = 0; v < web.vertices; ++v) next[v] = damping * lost * dangling[v] + (1 - damping) * jump[v];
    for (const auto& [arc, weight] : arcs)
      next[arc.second] += weight > 0 ? damping * ranks[arc.first] * weight / out[arc.first] : 0;
    ranks = next;
  }
  return ranks;
}

Web random_web(std::mt19937& random, int vertices) {
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Web web{vertices, {}, {}, Direction(below(2))};
  const bool weighted = below(2) == 0;
  for (int edge = below(4 * vertices); edge > 0; --edge) {
    web.from.push_back(below(vertices));
    web.to.push_back(below(3) == 0 ? 0 : below(vertices));
    if (weighted) web.weights.push_back(below(1000) / 7.0 * below(2));
  }
  for (Reals* chances : {&web.jump, &web.dangling}) {
    chances->resize(below(2) == 0 ? 0 : vertices, 1);
    for (std::size_t v = 1; v < chances->size(); ++v) (*chances)[v] = below(3);
  }
  return web;
}

class PageRank : public OnEachTarget {
 protected:
  template <class T = double>
  static PageRankPlan<T> plan_of(const GraphView& graph) {
    return PageRankPlan<T>(graph, {.backend = backend(), .candidate = GetParam().algorithm});
  }
};

TEST_P(PageRank, ADanglingVertexLeadsEverywhere) {
  Reals ranks(2);
  plan_of(edge_list(2, Ints{0}, Ints{1})).rank(ranks, {.damping = 0.5});
  EXPECT_THAT(ranks, Pointwise(DoubleNear(1e-12), {0.4, 0.6}));
  Reals none;
  EXPECT_EQ(plan_of(edge_list(0, {}, {})).rank(none).iterations, 0);
}

TEST_P(PageRank, BrieflyAgreesWithASerialPowerMethod) {
  std::mt19937 random(2);
  const Web web = random_web(random, 900);
  Reals ranks(web.vertices);
  plan_of(web.view()).rank(ranks, {0.01, web.jump, web.dangling});
  EXPECT_THAT(ranks, Pointwise(DoubleNear(1e-11), serial_ranks(web, 0.01)));
}

TEST_P(PageRank, RandomGraphsAgreeWithASerialPowerMethod) {
  for (int seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    const Web web = random_web(random, 1 + static_cast<int>(random() % (seed < 4 ? 20'000 : 200)));
    const double damping = seed % 2 == 0 ? 0.85 : 0.3;
    const Reals expected = serial_ranks(web, damping);
    const Resident ranks(poison<double>(web.vertices), backend());
    const PageRankPlan<double> plan = plan_of(web.view());
    const Convergence found = plan.rank(ranks.span(), {damping, web.jump, web.dangling});
    ASSERT_THAT(ranks.get(), Pointwise(DoubleNear(1e-11), expected)) << "seed " << seed;
    Reals again(web.vertices);
    EXPECT_EQ(plan.rank(again, {damping, web.jump, web.dangling}).history, found.history);
    EXPECT_TRUE(again == ranks.get());
    std::vector<float> narrow(web.vertices);
    plan_of<float>(web.view()).rank(narrow, {damping, web.jump, web.dangling});
    ASSERT_THAT(Reals(narrow.begin(), narrow.end()), Pointwise(DoubleNear(1e-4), expected))
        << "seed " << seed;
  }
}

// From the even start, the ranks of 0 > 1 go to (3/8, 5/8) and then to (13/32, 19/32).
TEST_P(PageRank, TheResidualIsThatOfTheRanksReturned) {
  Reals ranks(2);
  const Convergence found =
      plan_of(edge_list(2, Ints{0}, Ints{1})).rank(ranks, {.damping = 0.5, .stopping = {.tolerance = 0.1}});
  EXPECT_THAT(ranks, testing::ElementsAre(0.375, 0.625));
  EXPECT_EQ(found.residual, 0.0625);
  EXPECT_THAT(found.history, testing::ElementsAre(0.25, 0.0625));
}

TEST_P(PageRank, BadInputAndFailuresAreReported) {
  const Web web{2, {0}, {1}};
  const PageRankPlan<double> plan = plan_of(web.view());
  Reals ranks(2);
  expect_failure<InputError>([&] { plan_of(web.view().weighted(Reals{-1})); },
                             "edge 0, counted from 0, weighs -1");
  expect_failure<InputError>([&] { plan_of(web.view().weighted(Reals{1, 1})); }, "1 edges and 2 weights");
  expect_failure<InputError>([&] { plan.rank(ranks, {.damping = 1}); }, "damping");
  expect_failure<InputError>([&] { plan.rank(ranks, {.personalization = Reals{0, 0}}); }, "all zero");
  expect_failure<InputError>([&] { plan.rank(ranks, {.dangling = Reals{1, NAN}}); }, "vertex 1");
  expect_failure<ConvergenceError>([&] { plan.rank(ranks, {.stopping = {.most_iterations = 2}}); },
                                   "no convergence after 2");
}

INSTANTIATE_TEST_SUITE_P(Iterate, PageRank, testing::ValuesIn(loop_targets()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace warpfit::test
