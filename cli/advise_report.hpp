#pragma once

#include <string>

#include "warpfit/advise.hpp"

namespace warpfit::cli {

/// The macros' definitions and the launch, a line each.
std::string lines_to_paste(const Advice& advice);

/// "12 us to 17 us", and the measured time if there is one.
std::string time_of(const LaunchShape& shape);

/// "blur.cu:12: coalescing: 4 sectors a request, not 16".
std::string to_text(const Reason& reason);

/// A page that needs no other file and no script.
std::string html_report(const Advice& advice, const std::vector<Reason>& counters);

}  // namespace warpfit::cli
