// Reads the dimensions of matrix chains, one chain a line.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpfit::io {

struct Chains {
  std::vector<std::uint64_t> dimensions;
  std::vector<std::size_t> offsets{0};

  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
};

/// Errors start with `name` and the line.
Chains read_chains(std::string_view bytes, std::string_view name);

/// The one chain that these words make together.
Chains chain_of(const std::vector<std::string>& words);

}  // namespace warpfit::io
