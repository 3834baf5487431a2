#pragma once

#include <string>

#include "warpfit/explanation.hpp"

namespace warpfit::cli {

/// The sections of a report that say what the planner saw, weighed and chose. `measured_us` is the chosen
/// one's time for `one_run`, such as "one product".
std::string html_plan(const Explanation& explanation, double measured_us, const std::string& one_run);

}  // namespace warpfit::cli
