#include "spmv/unplanned.hpp"

#include <algorithm>
#include <utility>

#include "core/indices.hpp"
#include "core/number.hpp"
#include "model/placement.hpp"
#include "model/planner.hpp"

namespace warpfit::spmv {
namespace {

/// A plan would name the fault.
bool is_well_shaped(const MatrixView& matrix, Array x) {
  const auto suits = [&](Array indices) {
    return is_integer(indices.type) && indices.size == matrix.values.size;
  };
  return matrix.format == Format::coo && suits(matrix.row_indices) && suits(matrix.column_indices) &&
         std::max(matrix.rows, matrix.columns) <= max_dimension && std::cmp_equal(x.size, matrix.columns) &&
         x.memory == Memory::host;
}

void add_products(const MatrixView& matrix, Array x, void* y) {
  on_cpu::Converter converter{nullptr, {}};
  const auto take = [&](Array indices, std::int64_t size) {
    return on_cpu::validated_indices(converter, indices, size, [](const auto& place, const auto&) {
      return "entry " + place + " lies outside the matrix";
    });
  };
  const std::uint32_t* row = take(matrix.row_indices, matrix.rows);
  const std::uint32_t* column = take(matrix.column_indices, matrix.columns);
  const void* converted = converter.values(matrix.values, x.type);
  on_cpu::with_number_type(x.type, [&]<class T>(T) {
    const auto* values = static_cast<const T*>(converted);
    const auto* in = static_cast<const T*>(x.data);
    auto* out = static_cast<T*>(y);
    std::fill_n(out, matrix.rows, T{});
    for (std::size_t i = 0; i < matrix.values.size; ++i)
      out[row[i]] = out[row[i]] + values[i] * in[column[i]];
  });
}

Explanation explain(const MatrixView& matrix, ElementType type) {
  const auto rows = static_cast<double>(matrix.rows);
  const auto columns = static_cast<double>(matrix.columns);
  const auto entries = static_cast<double>(matrix.values.size);
  Explanation explanation{.features = {{"rows", rows}, {"columns", columns}, {"entries", entries}},
                          .layout = "the coordinates as they are"};
  const double vector_bytes = (rows + columns) * bytes_of(type);
  const Work work{.bytes = entries * (16 + bytes_of(type)) + vector_bytes,
                  .gathers = entries,
                  .gathered_bytes = vector_bytes,
                  .instructions = 8 * entries + rows};
  choose(cpu_profile(), {{.name = "coo", .work = work}}, {1}, explanation);
  return explanation;
}

}  // namespace

std::optional<Explanation> multiply_unplanned(const MatrixView& matrix, const SpmvOptions& options, Array x,
                                              void* y) {
  if (options.products != 1 || !options.candidate.empty() || options.planning != Planning::estimate ||
      !is_well_shaped(matrix, x) || place(matrix, options) != Backend::cpu) {
    return std::nullopt;
  }
  add_products(matrix, x, y);
  return explain(matrix, x.type);
}

}  // namespace warpfit::spmv
