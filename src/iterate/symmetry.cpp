#include "iterate/symmetry.hpp"

#include <cmath>
#include <utility>

#include "core/element.hpp"
#include "core/indices.hpp"
#include "core/words.hpp"
#include "warpfit/error.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

template <class T>
double read_element(Stream stream, const CsrView& csr, std::uint32_t row, std::uint32_t column) {
  const Temporary<double> element(stream, 1);
  double* to = element.data();
  for_each(stream, 1, [=] WARPFIT_KERNEL(std::int64_t) { *to = element_of<T>(csr, row, column); });
  return read(stream, to);
}

/// Two sums of the same terms in another order may differ by some roundings of the largest, for which the
/// diagonal stands.
template <class T>
WARPFIT_KERNEL bool is_mirrored(const CsrView& csr, std::uint32_t row, std::uint32_t column) {
  constexpr double rounding = sizeof(T) == 4 ? 1e-6 : 1e-12;
  const double own = element_of<T>(csr, row, column);
  const double gap = std::abs(own - element_of<T>(csr, column, row));
  return gap <= rounding * std::abs(own) ||
         gap <= rounding * std::sqrt(std::abs(element_of<T>(csr, row, row))) *
                    std::sqrt(std::abs(element_of<T>(csr, column, column)));
}

template <class T>
void require_symmetric(Stream stream, const CsrView csr, const std::uint32_t* rows) {
  const auto shown = [&](std::uint32_t row, std::uint32_t column) {
    return join("A(", row, ", ", column, ") is ",
                shortest(static_cast<T>(read_element<T>(stream, csr, row, column))));
  };
  const std::string counted = ", with rows and columns counted from 0";
  const auto* values = static_cast<const T*>(csr.values);
  if (const auto i = find_first(stream, csr.entries,
                                [=] WARPFIT_KERNEL(std::int64_t k) { return !std::isfinite(values[k]); })) {
    throw InputError("the matrix is not finite: " +
                     shown(read(stream, rows + *i), read(stream, csr.column + *i)) + counted);
  }
  const auto lopsided = find_first(stream, csr.entries, [=] WARPFIT_KERNEL(std::int64_t k) {
    const bool repeats = k > 0 && rows[k] == rows[k - 1] && csr.column[k] == csr.column[k - 1];
    return !repeats && !is_mirrored<T>(csr, rows[k], csr.column[k]);
  });
  if (lopsided) {
    const std::uint32_t row = read(stream, rows + *lopsided);
    const std::uint32_t column = read(stream, csr.column + *lopsided);
    throw InputError("the matrix is not symmetric: " + shown(row, column) + " but " + shown(column, row) +
                     counted);
  }
  if (const auto i = find_first(
          stream, csr.rows, [=] WARPFIT_KERNEL(std::int64_t k) { return element_of<T>(csr, k, k) <= 0; })) {
    throw InputError("the matrix is not positive definite: " + shown(*i, *i) + counted);
  }
}

#ifndef __CUDACC__
std::uint64_t mixed(std::uint64_t bits) {
  __extension__ const auto product =
      static_cast<unsigned __int128>(bits ^ 0x2d358dccaa6c78a5) * 0x9e3779b97f4a7c15;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
}

/// Settles the usual case in one pass along the arrays: columns rise, values are finite, the diagonal is
/// positive, and the entries on its two sides hash to the same sum. The CPU would take far longer to look up
/// each mirror image.
template <class T>
bool is_plainly_symmetric(Stream stream, const CsrView csr) {
  struct Sums {
    std::uint64_t hashes, faults, diagonal;
  };
  Sums all{};
  Sums* total = &all;
  const auto* values = static_cast<const T*>(csr.values);
  for_each_chunk(stream, csr.entries, [=](std::int64_t begin, std::int64_t end) {
    Sums own{};
    for (std::int64_t row = last_at_most(csr.offsets, csr.rows, begin), i = begin; i < end; ++row) {
      std::int64_t previous = i > csr.offsets[row] ? std::int64_t{csr.column[i - 1]} : -1;
      for (const std::int64_t stop = std::min(end, csr.offsets[row + 1]); i < stop; ++i) {
        const std::int64_t column = csr.column[i];
        const double value = values[i];
        const std::uint64_t place =
            static_cast<std::uint64_t>(std::min(row, column)) << 32 | std::max(row, column);
        own.hashes +=
            mixed(mixed(place) ^ std::bit_cast<std::uint64_t>(value)) * ((row < column) - (row > column));
        own.faults += (column <= std::exchange(previous, column)) | !std::isfinite(value);
        own.diagonal += (column == row) & (value > 0);
      }
    }
    atomic_add(&total->hashes, own.hashes);
    atomic_add(&total->faults, own.faults);
    atomic_add(&total->diagonal, own.diagonal);
  });
  return all.hashes == 0 && all.faults == 0 && std::cmp_equal(all.diagonal, csr.rows);
}
#endif

}  // namespace

Csr validated_symmetric(Stream stream, const MatrixView& matrix, ElementType type) {
  if (matrix.rows != matrix.columns) {
    throw InputError(join("the matrix is ", matrix.rows, " x ", matrix.columns,
                          ", and conjugate gradients need a square, symmetric one"));
  }
  Csr csr = validated_csr(stream, matrix, type, false);
#ifndef __CUDACC__
  if (with_real_type(type, [&]<class T>(T) { return is_plainly_symmetric<T>(stream, csr); })) return csr;
#endif
  Converter converter{stream, {}};
  const std::uint32_t* rows = indices_from_offsets(converter, csr.offsets, csr.rows, csr.entries);
  if (!in_order(stream, rows, csr.column, csr.entries)) {
    MatrixView unsorted = view_of(csr);
    unsorted.format = Format::coo;
    unsorted.row_indices = Span(rows, csr.entries, side_memory);
    csr = validated_csr(stream, unsorted, type, false);
  }
  with_real_type(type, [&]<class T>(T) { require_symmetric<T>(stream, csr, rows); });
  return csr;
}

}  // namespace warpfit::WARPFIT_SIDE
