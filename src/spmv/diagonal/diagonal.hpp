// The diagonal layout, for matrices from regular grids, whose entries all lie on a few diagonals.
//
// A thread takes a row. The diagonals' offsets are arguments of the kernel, and a row's whole index is a mask
// of those on which it has an entry. A warp's values are stored by diagonal and then by lane, with no
// padding. In a stencil each diagonal has one value, which is an argument too.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "spmv/problem.hpp"

namespace warpfit::WARPFIT_SIDE {

/// A lane loads for this many diagonals at once: it divides the counts of most grids' stencils.
inline constexpr int diagonals_in_batch = 9;
inline constexpr int diagonals_in_word = 3 * diagonals_in_batch;
inline constexpr int most_diagonals = 5 * diagonals_in_word;

struct Diagonals {
  std::vector<std::int32_t> offsets;  ///< Of the column from the row, ascending.
  std::vector<double> stencil;  ///< Empty if this is none. All are finite, so a product with 0 adds nothing.
};

/// Nothing if there are too many, or a row's columns do not ascend.
std::optional<Diagonals> find_diagonals(const Problem& problem);

struct DiagonalView {
  const void* masks;           ///< By word, then by row.
  const std::int64_t* starts;  ///< Of each warp's values, and then their count.
  const std::byte* values;
  std::uint32_t rows;
  std::uint32_t padded_rows;  ///< To whole warps.
  std::uint32_t columns;
  int count;
  int mask_bytes;  ///< Of a row: one if that is enough, or else whole words.

  [[nodiscard]] constexpr std::uint64_t mask_index(std::uint32_t row, int word) const {
    return word * std::uint64_t{padded_rows} + row;
  }
};

/// With no arrays yet.
DiagonalView shape_of(const CsrView& csr, const Diagonals& diagonals);

/// A stencil needs no coding of values, and no dictionary.
ValueCensus census_for(const Problem& problem, const Diagonals& diagonals);

struct DiagonalLaunch {
  int threads;
  std::uint32_t ahead;  ///< If not 0, a thread asks the L2 cache for what the row this far on will need.
};

spmv::Layout build_diagonal(const Problem& problem, const Diagonals& diagonals, DiagonalLaunch launch);

void set_diagonal_kernel(const DiagonalView& view, const Diagonals& diagonals, const ValueView& values,
                         DiagonalLaunch launch, spmv::Layout& layout);

}  // namespace warpfit::WARPFIT_SIDE
