// What the planner learns about a matrix. Row lengths are counted exactly, and locality from samples.
#pragma once

#include <cstdint>
#include <vector>

#include "core/csr.hpp"
#include "spmv/values.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit::WARPFIT_SIDE {

/// Bin b holds the rows that are longer than 2^(b - 1) and at most 2^b. Empty rows are in bin 0.
struct RowLengths {
  static constexpr int bins = 40;

  std::uint64_t rows[bins];
  std::uint64_t entries[bins];
  std::uint64_t longest;

  [[nodiscard]] double mean_in(int bin) const {
    return rows[bin] > 0 ? static_cast<double>(entries[bin]) / static_cast<double>(rows[bin]) : 0;
  }
};

inline constexpr std::int64_t long_run_length = 1 << 15;

struct Features {
  RowLengths lengths{};
  double mean_length = 0;
  double length_deviation = 0;
  ValueCensus values;

  /// Distinct 32-byte sectors of x that a run of neighbouring entries reads, for each entry.
  double sectors_per_entry = 1;

  /// The same for a multiprocessor that works through a long run, and keeps what fits in its own cache.
  double misses_per_entry = 1;

  // Lines of x, of 128 bytes, in a warp's load. The cache looks them up in turn.
  double lines_along = 1;   ///< With lanes on neighbouring entries.
  double lines_across = 1;  ///< On neighbouring rows.
  double lines_apart = 1;   ///< On every 16th entry.

  // How the packed layout would store 32 neighbouring rows, as averages over entries.
  double in_order_share = 0;  ///< In groups even enough to stay in their order.
  double diagonal_share = 0;  ///< Needing no index.
  double stencil_share = 0;   ///< Needing no value of their own either.
  double index_bytes = 4;
  double steps_per_entry = 0;  ///< Within groups that stay in order.

  [[nodiscard]] std::vector<Feature> named(const CsrView& csr) const;
};

Features measure_features(Stream stream, const CsrView& csr, bool compress_values);

}  // namespace warpfit::WARPFIT_SIDE
