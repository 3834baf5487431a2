// The steps from a problem to a segmented layout with its kernel.
#pragma once

#include "core/convert.hpp"
#include "spmv/problem.hpp"
#include "spmv/segmented/format.hpp"

namespace warpfit::WARPFIT_SIDE {

/// The most that a strip may hold.
struct StripLimits {
  int depth;
  int rows;
};

/// A strip whose rows are known, and whose entries have not been looked at.
struct Cut {
  std::uint32_t row;
  std::uint32_t row_count;
  Part part;  ///< Its count is 0 if the rows are whole.
};

struct Cuts {
  const Cut* cuts;
  std::int64_t count;
  std::int64_t parts;
};

Cuts cut_strips(Converter& temporaries, const CsrView& csr, StripLimits limits);

/// The most used columns of a power-law matrix. A block copies their part of x to shared memory, which
/// gathers ten times faster than the L2 cache.
struct HotColumns {
  Buffer columns;
  HotShape shape;
  double share = 0;  ///< Of all entries.
};

/// Ranks columns on one sample of the entries, and measures their share on another.
HotColumns find_hot_columns(const Problem& problem, std::uint32_t in_block, bool paired);

/// Each column's index: the hot ones come first.
const std::uint32_t* number_columns(Converter& temporaries, std::int64_t columns, const HotColumns& hot);

/// From a sample of full strips.
double strip_bytes_per_entry(const Problem& problem);

/// With more, threads would spill registers to a cache that the gathers keep emptying.
inline constexpr int hot_block_warps = 28;

struct SegmentedLaunch {
  int blocks;
  int warps;
  int prefetch_bytes;
};

spmv::Layout build_segmented(const Problem& problem, StripLimits limits, const HotColumns& hot,
                             SegmentedLaunch launch);

void set_segmented_kernel(const SegmentedView& view, std::int64_t strips, const ValueView& values,
                          SegmentedLaunch launch, spmv::Layout& layout);

}  // namespace warpfit::WARPFIT_SIDE
