#pragma once

#include "bfs/searcher.hpp"

namespace warpfit::on_cpu {

/// Null unless the options ask for it by name, or for few searches.
std::unique_ptr<Searcher> plan_queue(const GraphView& graph, const BfsOptions& options,
                                     Explanation& explanation);

}  // namespace warpfit::on_cpu
