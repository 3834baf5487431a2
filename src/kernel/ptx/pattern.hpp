// What a buffer holds before a kernel runs. Any element can be computed alone, on the host or on a GPU, so a
// buffer costs nothing until it is written.
#pragma once

#include <bit>
#include <cstdint>

#include "kernel/ptx/program.hpp"

namespace warpfit::ptx {

/// Element i is `low + step * i`, plus a random part of `range`. Integers round down.
struct Pattern {
  Type type = Type::u8;
  double low = 0;
  double range = 0;
  double step = 0;
  std::uint64_t seed = 0;

  [[nodiscard]] constexpr std::uint64_t element(std::uint64_t index) const {
    std::uint64_t mixed = (index + (seed << 40) + 1) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93;
    // With few enough digits that the product is exact, whether or not it is fused with the sum.
    const double share = static_cast<std::int32_t>(mixed >> 40) * 0x1p-24;
    const double value = low + step * static_cast<double>(static_cast<std::int64_t>(index)) + range * share;
    if (type == Type::f64) return std::bit_cast<std::uint64_t>(value);
    if (type < Type::f16) {
      const auto whole = static_cast<std::int64_t>(value);
      return whole - (static_cast<double>(whole) > value ? 1 : 0);
    }
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    return type == Type::f32 ? bits : type == Type::bf16 ? bits >> 16 : truncated_half(bits);
  }

  static constexpr std::uint32_t truncated_half(std::uint32_t single) {
    const std::int32_t rebiased = static_cast<std::int32_t>((single & 0x7fffffff) >> 13) - (112 << 10);
    return (single >> 31 << 15) | (rebiased < (1 << 10) ? 0 : rebiased > 0x7c00 ? 0x7c00 : rebiased);
  }
};

}  // namespace warpfit::ptx
