// Floating-point values as the bits of a register. A double holds every one of them exactly.
#pragma once

#include <bit>
#include <cstdint>

#include "kernel/ptx/program.hpp"

namespace warpfit::ptx {

double half_to_real(std::uint64_t bits, Type type);
std::uint64_t half_from_real(double value, Type type);

/// Of a pair of halves, the low one.
inline double to_real(std::uint64_t bits, Type type) {
  if (type == Type::f32) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return type == Type::f64 ? std::bit_cast<double>(bits) : half_to_real(bits, type);
}

/// Rounds as the thread's floating-point environment says.
inline std::uint64_t from_real(double value, Type type) {
  if (type == Type::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return type == Type::f64 ? std::bit_cast<std::uint64_t>(value) : half_from_real(value, type);
}

constexpr bool is_pair(Type type) { return type == Type::f16x2 || type == Type::bf16x2; }

}  // namespace warpfit::ptx
