// Loops over row-major arrays, for both sides: a CPU's thread takes whole rows, and a GPU's threads take
// interleaved parts of one. The parts depend on the width alone, so sums over them are repeatable.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "apsp/sides.hpp"
#include "core/side.hpp"

namespace warpfit::WARPFIT_SIDE {

template <class T>
std::vector<T> to_host(Stream stream, const T* data, std::int64_t count) {
  std::vector<T> values(count);
  copy(stream, values.data(), data, count * sizeof(T));
  finish(stream);
  return values;
}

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
  std::int64_t columns;
  std::int64_t parts;

  WARPFIT_KERNEL void operator()(std::int64_t i) const {
    if constexpr (side_memory == Memory::host) {
      f(i, apsp::Part{0, columns, 1});
    } else {
      f(i / parts, apsp::Part{i % parts, columns, parts});
    }
  }
};

/// Calls `f(row, part)`.
template <class F>
void for_each_part(Stream stream, std::int64_t rows, std::int64_t columns, F f) {
  const std::int64_t parts = parts_of_row(columns);
  for_each_row(stream, rows * parts, columns, Parted<F>{f, columns, parts});
}

template <class F>
struct Entries {
  F f;

  WARPFIT_KERNEL void operator()(std::int64_t row, apsp::Part part) const {
    for (std::int64_t column = part.first; column < part.end; column += part.step) f(row, column);
  }
};

/// Calls `f(row, column)`.
template <class F>
void for_each_entry(Stream stream, std::int64_t rows, std::int64_t columns, F f) {
  for_each_part(stream, rows, columns, Entries<F>{f});
}

template <class Total, class Add>
struct AddPart {
  apsp::Numbers numbers;
  Add add;
  Total* partial;

  WARPFIT_KERNEL void operator()(std::int64_t row, apsp::Part part) const {
    Total total;
    numbers.scan(row * part.end, part,
                 [&](std::int64_t column, double number) { add(total, row, column, number); });
    partial[row * part.step + part.first] = total;
  }
};

/// Leaves each row with so many `groups` in place of its parts.
template <class Total>
struct JoinParts {
  const Total* partial;
  Total* totals;
  std::int64_t parts;
  std::int64_t groups;

  WARPFIT_KERNEL void operator()(std::int64_t i) const {
    Total total;
    for (std::int64_t part = i % groups; part < parts; part += groups)
      total.join(partial[i / groups * parts + part]);
    totals[i] = total;
  }
};

/// Gives each row a Total, in host memory. `add(total, row, column, number)` takes in an entry, and
/// `Total::join` another total.
template <class Total, class Add>
std::vector<Total> row_totals(Stream stream, apsp::Numbers numbers, std::int64_t rows, std::int64_t columns,
                              Add add) {
  const std::int64_t parts = parts_of_row(columns);
  const Temporary<Total> partial(stream, rows * parts);
  // One thread for a row would take longer over its parts than all the threads over the entries.
  const std::int64_t groups = std::min<std::int64_t>(parts, 2 * warp_size);
  const Temporary<Total> grouped(stream, rows * groups);
  for_each_part(stream, rows, columns, AddPart<Total, Add>{numbers, add, partial.data()});
  for_each(stream, rows * groups, JoinParts<Total>{partial.data(), grouped.data(), parts, groups});
  for_each(stream, rows, JoinParts<Total>{grouped.data(), partial.data(), groups, 1});
  return to_host(stream, partial.data(), rows);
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

}  // namespace warpfit::WARPFIT_SIDE
