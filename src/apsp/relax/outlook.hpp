// How much of the graph one search is expected to cover, for pricing.
#pragma once

#include "apsp/method.hpp"
#include "core/element.hpp"

namespace warpfit::apsp {

struct Outlook {
  double vertices = 0;
  double arcs = 0;
  double depth = 0;  ///< In breadth-first levels.

  [[nodiscard]] double degree() const { return arcs / vertices; }
};

/// The whole graph, unless there is a limit. Then a few short searches on the host show how a ball grows.
Outlook outlook_of(const Problem& problem);

/// The bytes of a graph's arcs, as a search reads them.
inline double arc_bytes(const Features& graph) {
  return 8.0 * graph.vertices + (4.0 + bytes_of(graph.type)) * graph.arcs;
}

/// The time to make those from a matrix, on the host. Any other graph has them already.
inline double listing_us(const Problem& problem) {
  constexpr double bytes_per_us = 3000;
  return problem.graph.matrix() != nullptr ? arc_bytes(problem.graph) / bytes_per_us : 0;
}

}  // namespace warpfit::apsp
