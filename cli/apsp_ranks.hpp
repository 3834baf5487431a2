// What `warpfit apsp` does differently as rank 0 of a launch.
#pragma once

#include <vector>

#include "apsp_results.hpp"

namespace warpfit::cli {

/// The results that the ranks write themselves and can resume. Any others pass through rank 0.
std::vector<distributed::Table> tables_for(const ApspCommand& command, const GraphView& graph,
                                           const ApspOptions& options);

/// Says on standard error what is resumed, and what more ranks do not speed up.
void announce(const distributed::SpreadPlan& plan, const distributed::Ranks& ranks);

void add_ranks(const distributed::SpreadPlan& plan, const distributed::Ranks& ranks, Summary& summary);

}  // namespace warpfit::cli
