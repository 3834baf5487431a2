#include "format.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdint>

namespace warpfit::cli {

std::string format_time(double us) {
  if (us < 999.5) return fmt::format("{:.3g} us", us);
  if (us >= 6000e6) return fmt::format("{:.1f} h", us / 3600e6);
  return us < 999.5e3 ? fmt::format("{:.3g} ms", us / 1e3) : fmt::format("{:.2f} s", us / 1e6);
}

std::string format_number(double value) {
  if (value >= 100 && value < 1e15) return fmt::format("{}", fmt::group_digits(std::llround(value)));
  return fmt::format("{:.3g}", value);
}

std::string counted(double count, const std::string& one, const std::string& many) {
  return format_number(count) + ' ' + (count == 1 ? one : many);
}

}  // namespace warpfit::cli
