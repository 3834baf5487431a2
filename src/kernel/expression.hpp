// The arithmetic that users write for grids, shared memory and arguments.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace warpfit::kernel {

/// A long double holds every 64-bit integer.
struct Number {
  long double value = 0;
  bool is_integer = true;
};

using Names = std::map<std::string, Number, std::less<>>;

/// As in C, but that division within ceil( ) keeps its fraction. Throws an InputError.
Number evaluate(std::string_view expression, const Names& names);

/// The same, for a result that must be a whole number from `least` to `most`.
std::int64_t evaluate_count(std::string_view expression, const Names& names, std::int64_t least,
                            std::int64_t most);

std::string_view trimmed(std::string_view text);

/// At the commas outside any brackets. The parts are trimmed.
std::vector<std::string_view> split_list(std::string_view text);

bool in_identifier(char c);

}  // namespace warpfit::kernel
