#pragma once

#include <bit>
#include <cstdint>

#include "kernel/ptx/program.hpp"

namespace warpfit::kernel {

/// Whether two elements differ by no more than another order of summation explains.
constexpr bool agree_roughly(std::uint64_t a, std::uint64_t b, ptx::Type type) {
  using ptx::Type;
  if (a == b || !ptx::is_float(type)) return a == b;
  if (ptx::bits_of(type) == 16) return (a > b ? a - b : b - a) <= 2;
  const double x =
      type == Type::f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(a)) : std::bit_cast<double>(a);
  const double y =
      type == Type::f32 ? std::bit_cast<float>(static_cast<std::uint32_t>(b)) : std::bit_cast<double>(b);
  const double allowed = (type == Type::f32 ? 5e-5 : 1e-11) * (x < 0 ? -x : x);
  return (x - y < allowed && y - x < allowed) || x == y || (x != x && y != y);
}

}  // namespace warpfit::kernel
