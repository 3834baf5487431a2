// The steps that each side supplies to the cubic methods, in tiles_cpu.hpp and tiles_gpu.cuh:
//
//   Tiles<T, Lane>(n, blocking)    for matrices of up to n vertices
//   Tiles::panel_bytes(n, depth)
//   close_tile(stream, matrix)     of at most `least_depth` vertices
//   pack(stream, step)             the pivots' columns to `left`, and their rows to `right`
//   extend_rows(stream, step)      `extended` = the pivots' own block of `left` times `right`; it lowers
//   their rows relax(stream, step)            lowers the matrix by `left` times `extended`, but for the
//   pivots' rows square(stream, step)           lowers the whole matrix by `left` times `right`
//
// The matrix keeps its type T and its place. Only the panels are in lanes, cut off at `no_arc<Lane>`, and a
// sum that reaches that lowers nothing. So with any lanes, each entry is always the length of some path.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "apsp/dense/close.hpp"

namespace warpfit::apsp {

/// The side of the smallest tile. Of a symmetric matrix, only such tiles on or above the diagonal are kept
/// up.
inline constexpr int least_depth = 64;

struct Blocking {
  int depth = least_depth;  ///< The pivots that one pass over the matrix takes in. A multiple of `side`.
  int side = least_depth;  ///< Of the tiles of that pass. The GPU also has twice the least, for 32-bit types.
};

/// One pass over the matrix.
template <class T>
struct Step {
  Square<T> matrix;
  std::int64_t first = 0;  ///< The first pivot.
  int depth = 0;           ///< Rounded up to whole tiles. Pivots past the matrix have no arcs.
  std::byte* left = nullptr;
  std::byte* right = nullptr;
  std::byte* extended = nullptr;
  std::uint32_t* changed = nullptr;  ///< Unless null, it is set when an entry is lowered.

  [[nodiscard]] constexpr bool is_pivot(std::int64_t vertex) const {
    return first <= vertex && vertex < first + depth;
  }

  /// Whether the tile of (i, j) is out of date, and that of (j, i) stands for it.
  [[nodiscard]] constexpr bool is_mirrored(std::int64_t i, std::int64_t j) const {
    return matrix.symmetric && i / least_depth > j / least_depth;
  }
};

template <class Lane, class T>
constexpr Lane to_lane(T entry) {
  return entry < static_cast<T>(no_arc<Lane>) ? static_cast<Lane>(entry) : Lane{no_arc<Lane>};
}

template <class Lane, class T>
constexpr Lane lane_at(const Square<T>& matrix, std::int64_t i, std::int64_t j) {
  return i < matrix.n && j < matrix.n ? to_lane<Lane>(matrix.entries[i * matrix.stride + j])
                                      : Lane{no_arc<Lane>};
}

}  // namespace warpfit::apsp
