// The (min,+) product of square tiles, the inner step of interval recurrences and of shortest paths.
//
// Sums are not checked. The caller keeps integers within half of their range, and keeps NaN and -infinity
// out. Each sum is one addition and min is exact, so every width of register gives equal values.
#pragma once

#include <cstdint>

namespace warpfit::on_cpu {

/// Trades the traffic between tiles against the first cache, which must hold the tile `b`.
inline constexpr int tile_side = 64;

/// A tile is contiguous and row-major.
inline constexpr int tile_places = tile_side * tile_side;

/// T is float, double, std::uint16_t, std::int32_t or std::int64_t.
template <class T>
struct MinPlus {
  /// `register_bytes` is one of `register_widths`.
  explicit MinPlus(int register_bytes);

  /// c[i][j] = min(c[i][j], a[i][k] + b[k][j] for every k). `c` overlaps neither of the others.
  void (*relax_tile)(T* c, const T* a, const T* b);

  /// c[j] = min(c[j], a + b[j]) along one row of a tile, for the steps that depend on each other.
  void (*relax_row)(T* c, T a, const T* b);
};

/// The instructions of one `relax_tile`, for the model.
double min_plus_instructions(int value_bytes, int register_bytes);

}  // namespace warpfit::on_cpu
