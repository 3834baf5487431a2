// Views of the caller's sparse matrices. Indices count from 0 and may come in any order.
// A stored zero is an entry, and duplicate entries add.
#pragma once

#include <cstdint>

#include "warpfit/array.hpp"

namespace warpfit {

/// The most rows, and the most columns, that a matrix may have. Entries are limited by memory alone.
inline constexpr std::int64_t max_dimension = 4'000'000'000;

enum class Format : std::uint8_t { csr, csc, coo };

struct MatrixView {
  Format format = Format::csr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  Array row_indices;     ///< In CSR, the rows + 1 offsets.
  Array column_indices;  ///< In CSC, the columns + 1 offsets.
  Array values;
};

inline MatrixView csr(std::int64_t rows, std::int64_t columns, Array row_offsets, Array column_indices,
                      Array values) {
  return {Format::csr, rows, columns, row_offsets, column_indices, values};
}

inline MatrixView csc(std::int64_t rows, std::int64_t columns, Array column_offsets, Array row_indices,
                      Array values) {
  return {Format::csc, rows, columns, row_indices, column_offsets, values};
}

inline MatrixView coo(std::int64_t rows, std::int64_t columns, Array row_indices, Array column_indices,
                      Array values) {
  return {Format::coo, rows, columns, row_indices, column_indices, values};
}

/// A view of the same arrays.
inline MatrixView transposed(const MatrixView& matrix) {
  const Format format = matrix.format == Format::coo   ? Format::coo
                        : matrix.format == Format::csr ? Format::csc
                                                       : Format::csr;
  return {format, matrix.columns, matrix.rows, matrix.column_indices, matrix.row_indices, matrix.values};
}

}  // namespace warpfit
