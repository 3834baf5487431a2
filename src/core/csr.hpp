// The one form in which operations see a matrix: validated CSR in the memory of the side that runs.
#pragma once

#include <cstdint>
#include <vector>

#include "core/side.hpp"
#include "warpfit/matrix.hpp"

namespace warpfit::WARPFIT_SIDE {

struct CsrView {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t entries = 0;
  const std::int64_t* offsets = nullptr;
  const std::uint32_t* column = nullptr;
  const void* values = nullptr;
  ElementType type = ElementType::f64;
  const std::uint32_t* origin = nullptr;  ///< Each entry's place in the caller's arrays. Null if unmoved.

  [[nodiscard]] WARPFIT_KERNEL std::int64_t length(std::int64_t row) const {
    return offsets[row + 1] - offsets[row];
  }
};

/// Points into the caller's arrays where they already have the right form, and owns the rest.
struct Csr : CsrView {
  std::vector<Buffer> owned;
};

inline MatrixView view_of(const CsrView& view) {
  Array values = Span(static_cast<const float*>(view.values), view.entries, side_memory);
  values.type = view.type;
  return csr(view.rows, view.columns, Span(view.offsets, view.rows + 1, side_memory),
             Span(view.column, view.entries, side_memory), values);
}

/// Throws InputError, naming the first wrong entry. Values are converted to `type`.
Csr validated_csr(Stream stream, const MatrixView& matrix, ElementType type, bool transpose);

}  // namespace warpfit::WARPFIT_SIDE
