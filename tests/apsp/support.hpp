// What the tests of shortest paths share: graphs, a serial reference, and every candidate's plan.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>
#include <string>
#include <vector>

#include "warpfit/apsp.hpp"

namespace warpfit::test {

inline constexpr double inf = unreachable<double>;

using Vertices = std::vector<std::uint32_t>;
using Reals = std::vector<double>;

struct Network {
  struct Edge {
    std::uint32_t from;
    std::uint32_t to;
    double weight;
  };

  Network(std::int64_t count, std::initializer_list<Edge> edges = {}, Direction way = Direction::directed);

  void add(std::int64_t tail, std::int64_t head, double length);
  [[nodiscard]] GraphView view() const;

  /// The lightest arcs, row-major, with infinity for none.
  [[nodiscard]] Reals matrix() const;

  std::int64_t vertices;
  Direction direction;
  Vertices from, to, terminals;
  Reals weights;
};

enum class Shape : std::uint8_t { sparse, grid, hubs, path, islands, dense };
enum class Weights : std::uint8_t { unit, small, with_zeros, past_16_bits, past_32_bits, real };

/// Vertices are numbered at random. There are loops and parallel edges.
Network random_network(std::mt19937& random, std::int64_t vertices, Shape shape, Weights weights,
                       Direction direction);

/// With repeats.
Vertices random_vertices(std::mt19937& random, std::int64_t vertices, std::int64_t count);

Vertices every_vertex(std::int64_t vertices);

/// Bellman-Ford with a queue, from each source to every vertex. There must be no negative cycle.
Reals reference(const Network& network, const Vertices& sources);

/// Any type's distances as doubles, with infinity for unreachable.
Reals as_reals(Array distances);

/// The whole answer, written over poison in the plan's own memory, one element off alignment. It fails the
/// test if the elements on either side change.
Reals distances_of(const ApspPlan& plan, Vertices* predecessors = nullptr);

/// Each entry is within `tolerance` times its expected size.
testing::AssertionResult agree(const Reals& found, const Reals& expected, double tolerance = 0);

class OnEachBackend : public testing::TestWithParam<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::cuda && !has_gpu()) GTEST_SKIP() << why_no_gpu();
  }

  static ApspPlan plan(const GraphView& graph, ApspOptions options = {});

  /// Calls `check` with a plan of each candidate that takes the problem, or of each algorithm's cheapest.
  static void for_each_candidate(const GraphView& graph, const ApspOptions& options,
                                 const std::function<void(const ApspPlan&)>& check);
  static void for_each_algorithm(const GraphView& graph, const ApspOptions& options,
                                 const std::function<void(const ApspPlan&)>& check);
};

inline auto backends() { return testing::Values(Backend::cpu, Backend::cuda); }

inline std::string backend_name(const testing::TestParamInfo<Backend>& info) {
  return info.param == Backend::cuda ? "cuda" : "cpu";
}

}  // namespace warpfit::test
