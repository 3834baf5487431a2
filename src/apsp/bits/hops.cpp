#include "apsp/bits/hops.hpp"

#include <algorithm>
#include <cmath>

namespace warpfit::apsp {
namespace {

bool weighs_the_same(const Graph& graph) {
  if (graph.unit || graph.arcs == 0) return true;
  // The mean is rounded, so it can only rule a graph out.
  if (graph.mean_weight < 0.999 * graph.max_weight || graph.matrix() != nullptr) return false;
  return with_distance_type(graph.type, [&]<class T>(T) {
    const T* const weights = static_cast<const T*>(graph.out(Memory::host).weights);
    return std::all_of(weights, weights + graph.arcs, [&](T weight) { return weight == graph.max_weight; });
  });
}

}  // namespace

std::optional<Hops> hops_of(const Problem& problem) {
  const Graph& graph = problem.graph;
  if (graph.type == ElementType::i64 || graph.vertices > 1 << 30 || problem.rows > INT32_MAX ||
      !weighs_the_same(graph)) {
    return std::nullopt;
  }
  const double weight = graph.unit ? 1 : graph.max_weight;
  // The quotient may round down across a whole number, unless it is exact.
  const double slack = weight == 1 ? 0 : 1;
  const double within = weight > 0 ? std::max(0.0, problem.limit) / weight + slack : HUGE_VAL;
  return Hops{weight, static_cast<std::uint32_t>(std::min<double>(within, graph.vertices - 1)),
              outlook_of(problem)};
}

Visits visits_of(const Problem& problem, const Hops& hops, int strip) {
  const auto vertices = static_cast<double>(problem.graph.vertices);
  const double depth = std::max<double>(2, problem.graph.depth);
  const double sources = std::min<double>(strip, problem.rows);
  // Sources from all over reach a vertex at most of the levels. Those of one ball differ by its width.
  const double scattered = std::min(0.6 * depth + 2, hops.last_level + 1.0);
  const double gathered = 6 + levels_across(problem, sources);
  const double levels = std::min(scattered, gathered);
  const double visits = std::min(levels * vertices, sources * hops.outlook.vertices);
  return {visits, visits * hops.outlook.degree(), gathered < scattered};
}

}  // namespace warpfit::apsp
