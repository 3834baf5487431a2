// Which rows share a slice.
#pragma once

#include <cstdint>

#include "core/convert.hpp"
#include "spmv/packed/format.hpp"

namespace warpfit::WARPFIT_SIDE {

struct Blocking {
  int depth;        ///< The most entries that a lane takes: B2 in the paper.
  int window_bits;  ///< Rows are sorted within windows of 2^this, from 5 to 16.
};

/// A slice whose rows are known, and whose entries have not been looked at.
struct Seed {
  std::uint32_t position;  ///< Of its first row in the order.
  std::uint8_t row_count;
  std::uint8_t spread;
  Rows rows;
  Part part;
};

struct Seeds {
  const Seed* seeds;
  const std::uint32_t* order;
  std::int64_t count;
  std::int64_t parts;
};

/// Even groups of 32 rows stay as they are. The other rows of a window are sorted by falling length.
Seeds sow(Converter& temporaries, const CsrView& csr, Blocking blocking);

}  // namespace warpfit::WARPFIT_SIDE
