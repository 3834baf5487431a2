// Small inputs of the kinds that trip shortest-path codes, and wrong ones.
#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>
#include <complex>

#include "apsp/support.hpp"
#include "core/gpu.hpp"

namespace warpfit::test {
namespace {

using enum ElementType;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Cases : public OnEachBackend {
 protected:
  static void expect_rows(const GraphView& graph, const Vertices& sources, const Reals& expected,
                          ElementType type = f64) {
    for_each_algorithm(graph, {.type = type, .sources = sources},
                       [&](const ApspPlan& plan) { EXPECT_EQ(distances_of(plan), expected); });
  }

  static Vertices negative_cycle(const GraphView& graph) {
    try {
      plan(graph);
    } catch (const NegativeCycleError& error) {
      return error.cycle;
    }
    return {};
  }

  template <class Exception = InputError>
  static void expect_refusal(const GraphView& graph, const ApspOptions& options, const std::string& words) {
    EXPECT_THAT([&] { distances_of(plan(graph, options)); }, ThrowsMessage<Exception>(HasSubstr(words)));
  }
};

TEST_P(Cases, RowsFollowTheSources) {
  expect_rows(Network(3, {{0, 1, 2}, {1, 2, 3}}).view(), {2, 0}, {inf, inf, 0, 0, 2, 5});
}

TEST_P(Cases, ZeroIsAWeight) {
  expect_rows(Network(3, {{0, 1, 0}, {1, 2, 4}, {0, 2, 9}}).view(), {0}, {0, 0, 4});
}

TEST_P(Cases, TheLightestOfParallelEdgesCounts) {
  expect_rows(Network(2, {{0, 1, 3}, {0, 1, 5}}).view(), {0}, {0, 3});
  expect_rows(Network(3, {{0, 1, 3}, {1, 0, 5}, {1, 2, 1}}, Direction::undirected).view(), {2}, {4, 1, 0});
}

TEST_P(Cases, ALoopChangesNothing) { expect_rows(Network(2, {{0, 0, 7}, {0, 1, 2}}).view(), {0}, {0, 2}); }

TEST_P(Cases, IsolatedVerticesStay) {
  expect_rows(Network(5, {{1, 3, 2}}).view(), {1}, {inf, 0, inf, 2, inf});
}

TEST_P(Cases, AnInfiniteWeightIsNoEdge) {
  expect_rows(Network(3, {{0, 1, inf}, {0, 2, 1}}).view(), {0}, {0, inf, 1}, i32);
}

TEST_P(Cases, BrieflyTinyAndZeroEntriesOfAMatrixAreEdges) {
  const Reals matrix{0, 1e-300, inf, inf, 5, -0.0, inf, inf, inf};
  expect_rows(weight_matrix(3, matrix), {0, 2}, {0, 1e-300, 1e-300, inf, inf, 0});
  const std::vector<std::int32_t> whole{INT32_MAX, 4, INT32_MAX, 0};
  expect_rows(weight_matrix(2, whole), {0, 1}, {0, 4, inf, 0}, i32);
  expect_rows(weight_matrix(2, whole, Direction::undirected), {0, 1}, {0, 4, 4, 0}, i32);
}

TEST_P(Cases, BrieflyNegativeWeightsShortenRoutes) {
  const Network network(4, {{0, 1, 2}, {0, 2, 5}, {2, 1, -4}, {1, 3, 1}});
  for (const ElementType type : {f64, f32, i32, i64}) expect_rows(network.view(), {0}, {0, 1, 5, 2}, type);
  expect_rows(weight_matrix(4, network.matrix()), {0}, {0, 1, 5, 2});
}

TEST_P(Cases, BrieflyANegativeCycleIsListed) {
  const Network loop(2, {{0, 1, 1}, {1, 1, -1}});
  EXPECT_EQ(negative_cycle(loop.view()), Vertices{1});
  EXPECT_EQ(negative_cycle(weight_matrix(2, loop.matrix())), Vertices{1});
  EXPECT_EQ(negative_cycle(Network(3, {{1, 2, -1}}, Direction::undirected).view()), (Vertices{1, 2}));
  EXPECT_EQ(negative_cycle(Network(4, {{3, 2, 1}, {2, 1, 1}, {1, 3, -2.000001}}).view()),
            (Vertices{1, 3, 2}));
  EXPECT_EQ(negative_cycle(Network(3, {{0, 1, 1e-9}, {1, 0, -2e-9}, {2, 0, -1e12}}).view()),
            (Vertices{0, 1}));
}

TEST_P(Cases, ANegativeCycleMattersOnlyWhereTheSourcesReachIt) {
  const Network network(4, {{0, 1, 2}, {2, 3, -3}, {3, 2, 1}});
  expect_rows(network.view(), {0}, {0, 2, inf, inf});
  EXPECT_EQ(negative_cycle(network.view()), (Vertices{2, 3}));
  expect_refusal(network.view(), {}, "negative cycle: 2, 3, and back to 2");
}

TEST_P(Cases, RoundingMakesNoNegativeCycle) {
  for_each_algorithm(
      Network(3, {{0, 1, 0.3}, {1, 2, 5.1}, {2, 1, -5.1}}).view(), {}, [](const ApspPlan& plan) {
        Vertices predecessors;
        EXPECT_EQ(distances_of(plan, &predecessors), (Reals{0, 0.3, 0.3 + 5.1, inf, 0, 5.1, inf, -5.1, 0}));
        EXPECT_EQ(predecessors[1], 0);
        EXPECT_EQ(plan.route(0, 1).distance, 0.3);
      });
  EXPECT_EQ(negative_cycle(Network(3, {{0, 1, 0.3}, {1, 2, -0.1}, {2, 0, -0.2}}).view()), Vertices{});
}

TEST_P(Cases, AHeavyNegativeWeightCostsOtherRoutesNoDigits) {
  expect_rows(Network(3, {{0, 1, 1e-9}, {2, 1, -1e9}}).view(), {0, 2}, {0, 1e-9, inf, inf, -1e9, 0});
}

TEST_P(Cases, BrieflyPredecessorsNeverLoopOnAZeroCycle) {
  for (const std::uint32_t apart : {1, 70}) {
    const Vertices v{0, 2 * apart, apart, 3 * apart};
    const Network network(v[3] + 1, {{v[0], v[1], 1}, {v[1], v[2], 0}, {v[2], v[1], 0}, {v[2], v[3], 1}});
    for_each_algorithm(network.view(), {}, [&](const ApspPlan& plan) {
      Vertices before;
      distances_of(plan, &before);
      EXPECT_EQ((Vertices{before[v[0]], before[v[1]], before[v[2]], before[v[3]]}),
                (Vertices{no_predecessor, v[0], v[1], v[2]}));
      EXPECT_EQ(plan.route(v[0], v[3]).vertices, v);
    });
  }
}

TEST_P(Cases, NoRoutePassesThroughATerminal) {
  Network network(4, {{0, 1, 1}, {1, 2, 1}, {0, 3, 5}, {3, 2, 5}}, Direction::undirected);
  network.terminals = {1};
  expect_rows(network.view(), {0, 1}, {0, 1, 10, 5, 1, 0, 1, 6});
  EXPECT_EQ(plan(network.view()).route(1, 1).vertices, Vertices{1});
}

TEST_P(Cases, SumsOfIntegersPass32BitsOrAreRefused) {
  const Vertices from{0, 1};
  const Vertices to{1, 2};
  const std::vector<std::int32_t> weights{2'000'000'000, 2'000'000'000};
  const GraphView graph = edge_list(3, from, to).weighted(weights);
  expect_rows(graph, {0}, {0, 2e9, 4e9});
  expect_rows(graph, {0}, {0, 2e9, 4e9}, i64);
  expect_rows(graph, {1}, {inf, 0, 2e9}, i32);
  expect_refusal<LimitError>(graph, {.type = i32}, "overflows i32");
  expect_refusal<LimitError>(Network(3, {{0, 1, -2e9}, {1, 2, -2e9}}).view(), {.type = i32}, "overflows i32");
}

TEST_P(Cases, NoSumIsRoundedOrLostInSilence) {
  const Vertices from{0, 1};
  const Vertices to{1, 2};
  const auto path = [&](const std::vector<std::int64_t>& weights) {
    return edge_list(3, from, to).weighted(weights);
  };
  expect_refusal<LimitError>(path({(1LL << 53) - 1, 2}), {}, "ask for i64");
  expect_refusal<WeightError>(path({1, (1LL << 53) + 1}), {.type = i64}, "from 1 to 2");
  expect_refusal<LimitError>(Network(3, {{0, 1, 3e38}, {1, 2, 3e38}}).view(), {.type = f32}, "overflows f32");
  expect_refusal<LimitError>(Network(3, {{0, 1, DBL_MAX}, {1, 2, DBL_MAX}}).view(), {}, "give infinity");
}

TEST_P(Cases, TheSquareOfTheVerticesMayPass31Bits) {
  Network path(46'342);
  for (std::int64_t v = 1; v < path.vertices; ++v) path.add(v - 1, v, 1);
  const Vertices ends{0, 46'341};
  EXPECT_EQ(distances_of(plan(path.view(), {.sources = ends, .targets = ends})), (Reals{0, 46'341, inf, 0}));
  if (GetParam() == Backend::cpu || gpu::free_bytes() < 10'000'000'000)
    return;  // The whole answer takes 8.6 GB.
  const ApspPlan all = plan(path.view(), {.type = i32});
  const Buffer answer = all.distances(Memory::device);
  const Span<std::int32_t> entries = answer.as<std::int32_t>();
  EXPECT_EQ(as_reals(on_device(entries.data + 46'341, 2)), (Reals{46'341, inf}));
  EXPECT_EQ(as_reals(on_device(entries.data + entries.size - 2, 2)), (Reals{inf, 0}));
}

TEST_P(Cases, AnAnswerThatCannotFitIsRefusedWithItsSize) {
  const ApspPlan huge = plan(edge_list(1'000'000, {}, {}));
  EXPECT_THAT([&] { return huge.distances(Memory::host); },
              ThrowsMessage<LimitError>(HasSubstr("need 8 TB")));
}

TEST_P(Cases, NoVerticesSourcesOrTargetsGiveAnEmptyAnswer) {
  const Network network(3, {{0, 1, 1}});
  const Vertices none;
  EXPECT_EQ(distances_of(plan(edge_list(0, {}, {}))), Reals{});
  EXPECT_EQ(distances_of(plan(weight_matrix(0, {}))), Reals{});
  EXPECT_EQ(plan(network.view(), {.sources = none}).centralities().size(), 0);
  EXPECT_EQ(plan(network.view(), {.targets = none}).centralities().at(2).reached, 0);
}

TEST_P(Cases, WrongInputIsNamed) {
  const Network network(3, {{0, 1, 1}, {1, 2, 0.5}});
  const Vertices three{3};
  expect_refusal(network.view(), {.sources = three}, "source 3");
  expect_refusal(network.view(), {.targets = three}, "target 3");
  expect_refusal(network.view(), {.type = i64}, "from 1 to 2 weighs 0.5");
  expect_refusal(network.view(), {.type = c64}, "f64, f32, i64 or i32");
  expect_refusal(network.view(), {.limit = NAN}, "limit");
  expect_refusal(network.view().weighted(three), {}, "2 edges and 1 weights");
  expect_refusal(network.view().weighted(std::vector<std::complex<float>>(2)), {}, "complex");
  expect_refusal(Network(3, {{2, 1, NAN}}).view(), {}, "from 2 to 1 weighs nan");
  expect_refusal(Network(3, {{2, 1, -inf}}).view(), {}, "from 2 to 1 weighs -inf");
  expect_refusal(weight_matrix(2, Reals{0, 1, NAN, 0}), {}, "from 1 to 0 weighs nan");
  expect_refusal(weight_matrix(2, Reals{0, 1, 2}), {}, "3 weights");
}

TEST_P(Cases, WrongResultsAreNamed) {
  const Vertices source{1};
  const ApspPlan row = plan(Network(3, {{0, 1, 1}}).view(), {.sources = source});
  Reals two(2);
  Reals three(3);
  std::vector<float> singles(3);
  const Span<std::uint32_t> within(reinterpret_cast<std::uint32_t*>(three.data()), 3);
  EXPECT_THAT([&] { row.distances(two); }, ThrowsMessage<InputError>(HasSubstr("1 sources and 3 targets")));
  EXPECT_THAT([&] { row.distances(singles); }, ThrowsMessage<InputError>(HasSubstr("type")));
  EXPECT_THAT([&] { row.distances(three, within); }, ThrowsMessage<InputError>(HasSubstr("overlap")));
  EXPECT_THAT([&] { return row.route(0, 1); }, ThrowsMessage<InputError>(HasSubstr("start, 0,")));
  EXPECT_THAT([&] { return row.route(1, 3); }, ThrowsMessage<InputError>(HasSubstr("end, 3,")));
}

INSTANTIATE_TEST_SUITE_P(Apsp, Cases, backends(), backend_name);

}  // namespace
}  // namespace warpfit::test
