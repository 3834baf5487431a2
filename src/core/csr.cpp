#include "core/csr.hpp"

#include <string>
#include <utility>

#include "core/groups.hpp"
#include "core/indices.hpp"
#include "core/number.hpp"
#include "warpfit/error.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

using std::to_string;

/// The rows or the columns: an index for each entry, or offsets where the entries are grouped by it.
struct Axis {
  std::string name;
  std::int64_t size;
  Array array;
  bool grouped;
  const std::int64_t* offsets = nullptr;
  const std::uint32_t* indices = nullptr;
};

void check_shape(const Axis& axis, std::int64_t entries) {
  const std::string count = "the matrix has " + to_string(axis.size) + " " + axis.name + "s";
  if (axis.size < 0) throw InputError(count);
  if (axis.size > max_dimension) throw LimitError(count + ", and the limit is " + to_string(max_dimension));
  const std::string what = axis.name + (axis.grouped ? " offsets" : " indices");
  if (!is_integer(axis.array.type)) throw InputError("the " + what + " are not integers");
  const std::int64_t expected = axis.grouped ? axis.size + 1 : entries;
  if (std::cmp_equal(axis.array.size, expected)) return;
  throw InputError((axis.grouped ? count : "the matrix has " + to_string(entries) + " values") +
                   ", so it needs " + to_string(expected) + " " + what + ", but has " +
                   to_string(axis.array.size));
}

void take(Converter& converter, Axis& axis, std::int64_t entries) {
  if (axis.grouped) {
    axis.offsets =
        validated_offsets(converter, axis.array, entries, [&](const auto& place, const auto& value) {
          return axis.name + " offset " + place + " is " + value +
                 ", but offsets must start at 0, never fall, and end at the number of values, " +
                 to_string(entries);
        });
  } else {
    axis.indices =
        validated_indices(converter, axis.array, axis.size, [&](const auto& place, const auto& value) {
          return "entry " + place + " is in " + axis.name + " " + value + ", but the matrix has " +
                 to_string(axis.size) + " " + axis.name + "s, counted from 0";
        });
  }
}

/// Sorts the entries by row, and within a row by column, which is what shows a matrix's diagonals.
void sort_entries(Converter& converter, CsrView& csr, const std::uint32_t* row, bool columns_ascend) {
  if (csr.entries > UINT32_MAX) {
    throw LimitError("a matrix of 2^32 entries or more must be given by rows, and cannot be transposed");
  }
  const Stream stream = converter.stream;
  const CsrView from = csr;
  auto* origin = converter.allocate<std::uint32_t>(csr.entries);
  auto* keys = converter.allocate<std::uint32_t>(csr.entries);
#ifdef __CUDACC__
  for_each(stream, csr.entries, [=] WARPFIT_KERNEL(std::int64_t i) {
    origin[i] = static_cast<std::uint32_t>(i);
    keys[i] = from.column[i];
  });
  if (!columns_ascend) sort_pairs(stream, keys, origin, csr.entries, bits_for(csr.columns));
  for_each(stream, csr.entries, [=] WARPFIT_KERNEL(std::int64_t i) { keys[i] = row[origin[i]]; });
  sort_pairs(stream, keys, origin, csr.entries, bits_for(csr.rows));
  csr.offsets = offsets_from_indices(converter, keys, csr.entries, csr.rows);
#else
  const Groups<std::uint32_t> rows{csr.rows, converter.allocate<std::int64_t>(csr.rows + 1), keys, origin};
  rows.fill({csr.entries, row, csr.column});
  if (!columns_ascend) rows.sort(csr.columns);
  csr.offsets = rows.offsets;
#endif

  const int bytes = bytes_of(csr.type);
  char* values = converter.allocate<char>(csr.entries * bytes);
  for_each(stream, csr.entries, [=] WARPFIT_KERNEL(std::int64_t i) {
#ifdef __CUDACC__
    keys[i] = from.column[origin[i]];
#endif
    move_value(values, i, from.values, origin[i], bytes);
  });
  csr.column = keys;
  csr.values = values;
  csr.origin = origin;
}

}  // namespace

Csr validated_csr(Stream stream, const MatrixView& matrix, ElementType type, bool transpose) {
  const auto entries = static_cast<std::int64_t>(matrix.values.size);
  Axis rows{"row", matrix.rows, matrix.row_indices, matrix.format == Format::csr};
  Axis columns{"column", matrix.columns, matrix.column_indices, matrix.format == Format::csc};
  for (const Axis* axis : {&rows, &columns}) check_shape(*axis, entries);
  Converter converter{stream, {}};
  for (Axis* axis : {&rows, &columns}) take(converter, *axis, entries);
  if (transpose) std::swap(rows, columns);
  if (columns.grouped)
    columns.indices = indices_from_offsets(converter, columns.offsets, columns.size, entries);

  CsrView csr{rows.size,    columns.size,    entries,
              rows.offsets, columns.indices, converter.values(matrix.values, type),
              type};
  if (!rows.grouped) {
    if (in_order(stream, rows.indices, columns.indices, entries)) {
      csr.offsets = offsets_from_indices(converter, rows.indices, entries, csr.rows);
    } else {
      sort_entries(converter, csr, rows.indices, columns.grouped);
    }
  }
  return {csr, std::move(converter.owned)};
}

}  // namespace warpfit::WARPFIT_SIDE
