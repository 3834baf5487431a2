// How deep a search is likely to go, judged by how fast a few small balls grow.
#pragma once

#include "bfs/graph.hpp"

namespace warpfit::WARPFIT_SIDE::bfs {

struct Growth {
  double dimension = 1;  ///< A ball grows as this power of its radius: 2 on a map, and more in a small world.
  double depth = 1;      ///< The levels of a search from a random vertex.
};

/// The same on both sides. Its time does not grow with the graph, but for clearing a bit for each vertex.
Growth sample_growth(Stream stream, const Graph& graph);

}  // namespace warpfit::WARPFIT_SIDE::bfs
