// What conjugate gradients ask of a matrix, as far as one look can tell.
#pragma once

#include "core/csr.hpp"

namespace warpfit::WARPFIT_SIDE {

/// Throws InputError, naming an entry, unless the matrix is square, finite, symmetric up to rounding, and has
/// a positive diagonal. Its rows come back with their columns in order.
Csr validated_symmetric(Stream stream, const MatrixView& matrix, ElementType type);

/// The sum of the entries at one place of a matrix whose rows are in order.
template <class T>
WARPFIT_KERNEL double element_of(const CsrView& csr, std::uint32_t row, std::uint32_t column) {
  const std::uint32_t* columns = csr.column + csr.offsets[row];
  const std::int64_t length = csr.length(row);
  double sum = 0;
  for (std::int64_t i = first_at_least(length, column, [=](std::int64_t k) { return columns[k]; });
       i < length && columns[i] == column; ++i) {
    sum += static_cast<const T*>(csr.values)[csr.offsets[row] + i];
  }
  return sum;
}

}  // namespace warpfit::WARPFIT_SIDE
