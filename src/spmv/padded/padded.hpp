// The padded layout, for matrices small enough that a product is one wave and latency rules.
//
// It is blocked row-column storage with one depth for all: each thread holds `depth` slots, and a row takes
// 2^spread threads, which may span warps and blocks. A thread's number alone says where its slots are, so it
// loads them all at once, even before the previous kernel ends, and then waits only for x. Rows are ordered
// by falling spread, which keeps each aligned to its own width.
#pragma once

#include <cstdint>
#include <optional>

#include "spmv/problem.hpp"

namespace warpfit::WARPFIT_SIDE {

/// A thread's tag is its row and that row's spread.
inline constexpr int spread_bits = 5;
inline constexpr std::uint32_t no_row = UINT32_MAX >> spread_bits;

struct PaddedShape {
  int depth;    ///< 2, 4 or 8.
  int threads;  ///< Of a block: a power of two, or else a multiple of every row's threads.

  /// Lets the next kernel start only once this one runs. That costs some overlap, but blocks that queue up
  /// early land unevenly on the multiprocessors, which matters more when they gather much or join rows.
  bool holds_next;
};

/// No larger than 32 bytes, so that the addresses of x and y share its line of the arguments.
struct PaddedView {
  const std::uint32_t* tags;
  const std::byte* columns;
  const std::byte* values;
  std::uint32_t wide_blocks;  ///< The first blocks, which hold the rows that span warps.
  std::uint8_t block_bits;    ///< Rows with a greater spread span blocks.
  std::uint8_t column_bytes;  ///< 2 or 4. Padding has all bits set.
  bool holds_next;
};

struct Padded {
  PaddedView view;
  ValueView values;
  std::int64_t blocks;
};

/// Nothing if the layout would be too large.
std::optional<std::int64_t> padded_threads(const RowLengths& lengths, int depth);

/// The layout gets the arrays, and no kernel yet.
Padded build_padded(const Problem& problem, PaddedShape shape, spmv::Layout& layout);

void set_padded_kernel(const Padded& padded, PaddedShape shape, spmv::Layout& layout);

}  // namespace warpfit::WARPFIT_SIDE
