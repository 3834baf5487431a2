// What solve and pagerank share: watching an iteration, and reporting how it went.
#pragma once

#include <functional>

#include "options.hpp"
#include "summary.hpp"
#include "warpfit/iterate.hpp"

namespace warpfit::cli {

struct IterationOptions : CommonOptions {
  std::optional<double> tolerance;
  std::optional<std::int64_t> most_iterations;
  std::string history;  ///< A file, or empty for none.
};

/// With the common options.
void add_iteration_options(Grammar& grammar, IterationOptions& options);

/// Runs the iteration under a progress bar, and adds the plan and the convergence to the summary. The history
/// and the report are written even if it fails. `usual_tolerance` is only to show.
void iterate(const IterationOptions& options, const Explanation& explanation, Backend backend,
             double planning_us, double usual_tolerance,
             const std::function<Convergence(const Stopping&)>& run, Summary& summary);

}  // namespace warpfit::cli
