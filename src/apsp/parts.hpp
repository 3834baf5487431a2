// Loops over row-major arrays, for both sides: a CPU's thread takes whole rows, and a GPU's threads take
// interleaved parts of one. The parts depend on the width alone, so sums over them are repeatable.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/side.hpp"

namespace warpfit::WARPFIT_SIDE {

inline std::int64_t parts_of_row(std::int64_t columns) {
  // Each thread takes at least 32 entries, to repay its division and its partial result.
  constexpr std::int64_t most_parts = 4096;
  if (side_memory == Memory::host) return 1;
  if (columns < warp_size) return std::max<std::int64_t>(columns, 1);
  return std::min(most_parts, round_up(columns / warp_size, warp_size));
}

/// Calls `f(row)`, which takes about so many steps.
template <class F>
void for_each_row(Stream stream, std::int64_t rows, [[maybe_unused]] std::int64_t steps, F f) {
#ifdef __CUDACC__
  for_each(stream, rows, f);
#else
  static_cast<void>(stream);
#pragma omp parallel for schedule(guided) firstprivate(f) num_threads(threads_for(rows* steps))
  for (std::int64_t row = 0; row < rows; ++row) f(row);
#endif
}

template <class F>
struct Parted {
  F f;
  std::int64_t parts;

  WARPFIT_KERNEL void operator()(std::int64_t i) const {
    if constexpr (side_memory == Memory::host) {
      f(i, 0, 1);
    } else {
      f(i / parts, i % parts, parts);
    }
  }
};

/// Calls `f(row, part, parts)`, which takes the columns `part`, `part + parts` and so on.
template <class F>
void for_each_part(Stream stream, std::int64_t rows, std::int64_t columns, F f) {
  const std::int64_t parts = parts_of_row(columns);
  for_each_row(stream, rows * parts, columns, Parted<F>{f, parts});
}

template <class F>
struct Entries {
  F f;
  std::int64_t columns;

  WARPFIT_KERNEL void operator()(std::int64_t row, std::int64_t part, std::int64_t parts) const {
    for (std::int64_t column = part; column < columns; column += parts) f(row, column);
  }
};

/// Calls `f(row, column)`.
template <class F>
void for_each_entry(Stream stream, std::int64_t rows, std::int64_t columns, F f) {
  for_each_part(stream, rows, columns, Entries<F>{f, columns});
}

/// Gives each row a Total, in host memory. `add(total, row, column)` takes in an entry, and `Total::join`
/// another total.
template <class Total, class Add>
struct RowTotals {
  Add add;
  Total* partial;
  std::int64_t columns;

  WARPFIT_KERNEL void operator()(std::int64_t row, std::int64_t part, std::int64_t parts) const {
    Total total;
    for (std::int64_t column = part; column < columns; column += parts) add(total, row, column);
    partial[row * parts + part] = total;
  }
};

template <class Total>
struct JoinParts {
  const Total* partial;
  Total* totals;
  std::int64_t parts;

  WARPFIT_KERNEL void operator()(std::int64_t row) const {
    Total total;
    for (std::int64_t part = 0; part < parts; ++part) total.join(partial[row * parts + part]);
    totals[row] = total;
  }
};

template <class Total, class Add>
std::vector<Total> row_totals(Stream stream, std::int64_t rows, std::int64_t columns, Add add) {
  const std::int64_t parts = parts_of_row(columns);
  const Temporary<Total> partial(stream, rows * parts);
  const Temporary<Total> totals(stream, rows);
  for_each_part(stream, rows, columns, RowTotals<Total, Add>{add, partial.data(), columns});
  for_each(stream, rows, JoinParts<Total>{partial.data(), totals.data(), parts});
  std::vector<Total> result(rows);
  copy(stream, result.data(), totals.data(), rows * sizeof(Total));
  finish(stream);
  return result;
}

/// A flag that kernels raise and the host reads.
class Flag {
 public:
  explicit Flag(Stream stream) : stream_(stream), word_(stream, 1) {
    fill(stream, word_.data(), 0, sizeof(std::uint32_t));
  }

  [[nodiscard]] std::uint32_t* word() const { return word_.data(); }
  [[nodiscard]] bool raised() const { return read(stream_, word_.data()) != 0; }

 private:
  Stream stream_;
  Temporary<std::uint32_t> word_;
};

template <class T>
std::vector<T> to_host(Stream stream, const T* data, std::int64_t count) {
  std::vector<T> values(count);
  copy(stream, values.data(), data, count * sizeof(T));
  finish(stream);
  return values;
}

}  // namespace warpfit::WARPFIT_SIDE
