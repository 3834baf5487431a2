// How many threads the rows of a padded layout take.
#pragma once

#include "spmv/padded/padded.hpp"

namespace warpfit::WARPFIT_SIDE {

/// Past this many slots the padding costs more than latency, whatever the model's error.
inline constexpr std::int64_t most_slots = std::int64_t{1} << 24;
inline constexpr int spreads = 24;

/// How many rows and threads have each spread or a greater one. The last elements are 0.
struct Widths {
  std::uint32_t rows_from[spreads + 1];
  std::uint32_t threads_from[spreads + 1];

  /// The most threads that a row has.
  [[nodiscard]] int widest() const {
    int spread = 0;
    while (rows_from[spread + 1] > 0) ++spread;
    return 1 << spread;
  }
};

constexpr int spread_of(int length_bits, int depth) { return std::max(0, length_bits - bits_for(depth)); }

/// Nothing if the layout would be too large.
inline std::optional<Widths> widths_of(const RowLengths& lengths, int depth) {
  Widths widths{};
  std::uint64_t rows = 0;
  std::uint64_t threads = 0;
  for (int bin = RowLengths::bins - 1; bin >= 0; --bin) {
    const int spread = spread_of(bin, depth);
    rows += lengths.rows[bin];
    threads += lengths.rows[bin] << spread;
    if (threads * depth > most_slots) return std::nullopt;
    if (spread >= spreads) continue;
    widths.rows_from[spread] = rows;
    widths.threads_from[spread] = threads;
  }
  return widths;
}

inline int column_bytes_of(const CsrView& csr) { return csr.columns <= UINT16_MAX ? 2 : 4; }

}  // namespace warpfit::WARPFIT_SIDE
