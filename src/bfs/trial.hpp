#pragma once

#include <functional>

#include "bfs/searcher.hpp"

namespace warpfit {

using PlanSearch = std::function<std::unique_ptr<Searcher>(const BfsOptions&)>;

/// The fastest of the searchers that `plan` makes. That fills in the explanation.
std::unique_ptr<Searcher> measured_search(const PlanSearch& plan, Backend backend, std::int64_t vertices,
                                          const BfsOptions& options, Explanation& explanation);

}  // namespace warpfit
