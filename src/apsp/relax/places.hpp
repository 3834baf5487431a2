// Searches that share a strip cost least when their sources lie close together, so that they move as one
// wave.
#pragma once

#include <vector>

#include "apsp/method.hpp"

namespace warpfit::apsp {

/// The width, in breadth-first levels, of a ball that holds so many of the problem's sources.
double levels_across(const Problem& problem, double sources);

/// A rank for each vertex, such that a run of `strip` ranks tends to be a ball.
std::vector<std::uint32_t> ranks_by_place(const Graph& graph, int strip);
double ranking_us(const Graph& graph);

/// The block's rows, by the ranks of their sources, or in their own order if there are no ranks.
std::vector<std::uint32_t> rows_by_rank(const Block& block, const std::vector<std::uint32_t>& ranks);

}  // namespace warpfit::apsp
