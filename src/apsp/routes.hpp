// Trees of shortest routes by Dijkstra's algorithm, on the host: for one route, and for the rows that tracing
// gives up on.
#pragma once

#include <cstdint>
#include <span>

#include "apsp/reduce.hpp"
#include "apsp/sides.hpp"

namespace warpfit::apsp {

/// Takes the caller's vertices.
Route find_route(const Reduced& reduced, std::int64_t from, std::int64_t to);

/// Replaces the predecessors of these rows. `sources` is in host memory, one for each row of the tracing.
void search_rows(const Reduced& reduced, const Tracing& tracing, const std::uint32_t* sources,
                 std::span<const std::int64_t> rows);

}  // namespace warpfit::apsp
