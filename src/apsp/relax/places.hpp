// Searches that share a strip cost least when their sources lie close together, so that they move as one
// wave.
#pragma once

#include <vector>

#include "apsp/relax/outlook.hpp"

namespace warpfit::apsp {

/// The width, in breadth-first levels, of a ball that holds so many of the problem's sources.
double levels_across(const Problem& problem, double sources);

/// How often a strip that goes nearest first expands each vertex.
double strip_passes(const Problem& problem, const Outlook& outlook, int width);

/// A multiple of `batch`. Sources are gathered only within a block, so a streamed answer needs large ones.
std::int64_t batch_for_gathering(const Problem& problem, std::int64_t batch);

/// A rank for each vertex, such that a run of `strip` ranks tends to be a ball.
std::vector<std::uint32_t> ranks_by_place(const Graph& graph, int strip);
double ranking_us(const Graph& graph);

/// The block's rows, by the ranks of their sources, or in their own order if there are no ranks.
std::vector<std::uint32_t> rows_by_rank(const Block& block, const std::vector<std::uint32_t>& ranks);

/// The same in device memory, for work that is queued next on the block's stream. Empty if there are no
/// ranks.
Buffer rows_by_rank_on_device(const Block& block, const std::vector<std::uint32_t>& ranks);

}  // namespace warpfit::apsp
