// The textbook search with one queue. Its order depends on that of each vertex's neighbours, which no
// parallel search keeps, and it needs no planning.
#pragma once

#include <cstdint>
#include <span>

#include "warpfit/graph.hpp"

namespace warpfit::bfs {

/// Writes the vertices in the order in which they are found, and returns their number. It writes a vertex's
/// parent only if it has one. The graph is an `adjacency`, and both spans have room for all its vertices. If
/// it is undirected, the starts of a vertex's edges in follow the ends of its edges out, ascending.
std::int64_t queue_order(const GraphView& graph, std::int64_t source, std::span<std::uint32_t> order,
                         std::span<std::uint32_t> parents);

}  // namespace warpfit::bfs
