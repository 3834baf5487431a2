// Searches on the caller's own arrays. A plan's snapshot costs as much as a few whole searches, and far more
// than one that a limit cuts short.
#pragma once

#include <cstdint>
#include <span>

#include "warpfit/apsp.hpp"

namespace warpfit::apsp {

struct Unplanned {
  Array sources;
  double limit = unreachable<double>;
  bool nearest = false;  ///< One row, from the nearest source, and not one for each.
  std::span<double> distances;
  std::span<std::uint32_t> predecessors;  ///< Empty, or as many. A vertex that has none is left as it is.
};

/// Whether a job of this size is done sooner without a plan.
bool is_better_unplanned(std::int64_t searches, std::int64_t vertices, std::int64_t edges);

/// Gives the distances that a plan would. Returns false for what needs one: all but a directed `adjacency` in
/// host memory, with no terminals and with weights from 0 whose sums stay under 2^53. Predecessors may also
/// need one where an edge adds nothing to a distance.
bool search_unplanned(const GraphView& graph, const Unplanned& job);

}  // namespace warpfit::apsp
