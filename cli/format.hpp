// Figures as people read them.
#pragma once

#include <string>

namespace warpfit::cli {

/// "12.3 us", "4.5 ms".
std::string format_time(double us);

/// "0.0306", "44.3", "355,460".
std::string format_number(double value);

/// "1 row", "8,032 rows".
std::string counted(double count, const std::string& one, const std::string& many);

}  // namespace warpfit::cli
