// Random numbers as pure functions of a counter, so that an input is the same on any number of threads.
#pragma once

#include <cstdint>
#include <utility>

namespace warpfit::bench {

/// One step of SplitMix64.
constexpr std::uint64_t random_bits(std::uint64_t counter) {
  std::uint64_t bits = counter + 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Uniform in [0, 1).
constexpr double random_unit(std::uint64_t counter) {
  return static_cast<double>(random_bits(counter) >> 11) * 0x1p-53;
}

/// A permutation of the ids below 2^bits that parts neighbours.
constexpr std::int32_t scramble(std::uint64_t id, int bits) {
  const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
  id = (id * 2654435761U) & mask;
  return static_cast<std::int32_t>(((id ^ (id >> 11)) * 40503) & mask);
}

/// R-MAT with Graph500's quadrant shares (0.57, 0.19, 0.19, 0.05) and scrambled ids.
constexpr std::pair<std::int32_t, std::int32_t> kronecker_edge(std::uint64_t edge, int scale) {
  std::uint64_t row = 0, column = 0;
  for (int level = 0; level < scale; ++level) {
    const double draw = random_unit(edge * 64 + level);
    const int quadrant = int{draw >= 0.57} + int{draw >= 0.76} + int{draw >= 0.95};
    row = 2 * row + quadrant / 2;
    column = 2 * column + quadrant % 2;
  }
  return {scramble(row, scale), scramble(column, scale)};
}

}  // namespace warpfit::bench
