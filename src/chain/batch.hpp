// Validated chains, and how wide a number each needs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "warpfit/chain.hpp"

namespace warpfit::chain {

using Dimensions = std::span<const std::uint64_t>;

/// So that a matrix's number fits 32 bits with room to spare.
inline constexpr std::int64_t most_matrices = INT32_MAX;

enum class Width : std::uint8_t {
  real,    ///< Every order's cost is exact in a double, and 64 bits serve too.
  narrow,  ///< Hu and Shing's method stays within a signed 64 bits.
  wide,    ///< It stays within a signed 128 bits.
  none,    ///< The least cost is zero: there is one matrix, or a dimension is zero.
  too_wide
};

/// For two dimensions or more.
Width width_of(Dimensions dimensions);

/// No order of the chain costs more.
double cost_bound(Dimensions dimensions);

/// Why a chain is `too_wide`.
inline constexpr const char* too_wide_cause =
    "the dimensions are too large to order exactly: the elements of the matrices and of their product, times "
    "the greatest shorter side among those, must stay under 2^126";

class Batch {
 public:
  Batch(Array dimensions, Array offsets);

  [[nodiscard]] std::size_t chains() const { return widths_.size(); }
  [[nodiscard]] std::size_t matrices(std::size_t chain) const { return (*this)[chain].size() - 1; }
  [[nodiscard]] Width width(std::size_t chain) const { return widths_[chain]; }
  [[nodiscard]] std::size_t first_split(std::size_t chain) const { return offsets()[chain] - 2 * chain; }
  [[nodiscard]] std::size_t bytes() const { return dimensions_.bytes() + offsets_.bytes() + chains(); }

  [[nodiscard]] Dimensions dimensions() const { return numbers_of(dimensions_); }
  [[nodiscard]] std::span<const std::uint64_t> offsets() const { return numbers_of(offsets_); }

  Dimensions operator[](std::size_t chain) const {
    return dimensions().subspan(offsets()[chain], offsets()[chain + 1] - offsets()[chain]);
  }

 private:
  static std::span<const std::uint64_t> numbers_of(const Buffer& buffer) {
    const Span<std::uint64_t> numbers = buffer.as<std::uint64_t>();
    return {numbers.data, numbers.size};
  }

  Buffer dimensions_;
  Buffer offsets_;
  std::vector<Width> widths_;
};

/// Where a batch's answers go.
struct Answers {
  ChainCost* costs;
  Split* orders;  ///< Null if they are not wanted.

  [[nodiscard]] Split* order_of(const Batch& batch, std::size_t chain) const {
    return orders == nullptr ? nullptr : orders + batch.first_split(chain);
  }
};

}  // namespace warpfit::chain
