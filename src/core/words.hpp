// Numbers and words as text.
#pragma once

#include <array>
#include <charconv>
#include <sstream>
#include <string>

namespace warpfit {

template <class... Parts>
std::string join(const Parts&... parts) {
  std::ostringstream text;
  (text << ... << parts);
  return text.str();
}

/// The fewest digits that read back exactly.
template <class Number>
std::string shortest(Number number) {
  std::array<char, 32> digits;
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr};
}

}  // namespace warpfit
