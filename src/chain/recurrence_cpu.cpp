// The recurrence on the CPU. The splits within a tile are taken a row at a time, from the bottom up.
#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <ranges>

#include "chain/order.hpp"
#include "chain/recurrence.hpp"
#include "core/arithmetic.hpp"
#include "core/host_memory.hpp"
#include "primitives/min_plus.hpp"
#include "primitives/registers.hpp"

namespace warpfit::chain {
namespace {

using on_cpu::MinPlus;
using on_cpu::tile_places;
using on_cpu::tile_side;

struct Launch {
  int register_bytes = 0;
  int threads = 1;
};

/// The upper triangle of a table of `points` squared, as whole tiles.
struct Shape {
  explicit Shape(std::int64_t items) : points(items + 1), tiles(divide_up(points, tile_side)) {}

  [[nodiscard]] double bytes(int value_bytes) const {
    return 0.5 * tiles * (tiles + 1) * tile_places * value_bytes;
  }

  /// The rows or columns of a tile that lie within the table.
  [[nodiscard]] int extent(std::int64_t tile) const {
    return static_cast<int>(std::min<std::int64_t>(tile_side, points - tile * tile_side));
  }

  std::int64_t points;
  std::int64_t tiles;
};

void wait_for(const std::atomic<int>& count, int wanted) {
  for (int seen = count; seen < wanted; seen = count) count.wait(seen);
}

/// A cell holds its weight until it holds its cost. Places outside the triangle hold zero, and reach no cell.
template <class T>
class Table {
 public:
  Table(Shape shape, const T* w, std::byte* scratch) : shape_(shape), places_(reinterpret_cast<T*>(scratch)) {
    std::fill_n(places_, static_cast<std::size_t>(shape.bytes(1)), T{});
    for_each_run([&](T* cells, std::int64_t place, std::int64_t count) {
      require_weights(w, place, count);
      std::copy_n(w + place, count, cells);
    });
  }

  void fill(Launch launch) {
    const MinPlus<T> min_plus(launch.register_bytes);
    const int threads = std::min(launch.threads, omp_get_max_threads());
    // A tile waits for its two neighbours and not at a barrier, so no thread idles at the end of a diagonal.
    // Tiles are handed out in order, so the earliest unfinished one can always run.
    std::vector<std::atomic<int>> finished_in_row(shape_.tiles);
    std::atomic<bool> fits = true;
#pragma omp parallel num_threads(threads)
    for (int diagonal = 0; diagonal < shape_.tiles; ++diagonal) {
#pragma omp for schedule(monotonic : dynamic) nowait
      for (std::int64_t row = 0; row < shape_.tiles - diagonal; ++row) {
        if (diagonal > 0) {
          wait_for(finished_in_row[row], diagonal);
          wait_for(finished_in_row[row + 1], diagonal);
        }
        if (fits && !fill_tile(min_plus, row, row + diagonal)) fits = false;
        ++finished_in_row[row];
        finished_in_row[row].notify_all();
      }
    }
    if (!fits) refuse_overflow(element_type<T>());
  }

  T& operator()(std::int64_t i, std::int64_t j) const {
    return tile(i / tile_side, j / tile_side)[i % tile_side * tile_side + j % tile_side];
  }

  /// Repeats the sums that gave the cell its cost, which is cheaper than keeping every cell's split.
  [[nodiscard]] std::uint32_t split_of(std::uint32_t i, std::uint32_t j) const {
    const auto sum = [&](std::uint32_t k) { return (*this)(i, k) + (*this)(k, j); };
    return std::ranges::min(std::views::iota(i + 1, j), {}, sum);
  }

  void copy_to(T* c) const {
    for_each_run([&](const T* cells, std::int64_t place, std::int64_t count) {
      std::copy_n(cells, count, c + place);
    });
  }

 private:
  void require_weights(const T* w, std::int64_t place, std::int64_t count) const {
    const T* end = w + place + count;
    const T* bad = std::find_if_not(w + place, end, [](T weight) { return is_weight(weight); });
    if (bad != end) refuse_weight(bad - w, shape_.points, std::isnan(*bad));
  }

  [[nodiscard]] T* tile(std::int64_t row, std::int64_t column) const {
    return places_ + (column * (column + 1) / 2 + row) * tile_places;
  }

  /// Calls `f(cells, place, count)` for the cells of each row of each tile, with their place in a square
  /// table.
  template <class F>
  void for_each_run(const F& f) const {
    for (std::int64_t i = 0; i < shape_.points; ++i) {
      for (std::int64_t j = i + 1; j < shape_.points;) {
        const std::int64_t end = std::min(shape_.points, round_up(j + 1, tile_side));
        f(&(*this)(i, j), i * shape_.points + j, end - j);
        j = end;
      }
    }
  }

  /// False if a cost overflows.
  bool fill_tile(const MinPlus<T>& min_plus, std::int64_t row, std::int64_t column) {
    alignas(64) std::array<T, tile_places> least;
    least.fill(nothing_yet<T>);
    for (std::int64_t between = row + 1; between < column; ++between) {
      min_plus.relax_tile(least.data(), tile(row, between), tile(between, column));
    }
    T* cells = tile(row, column);
    const T* left = tile(row, row);
    const T* below = tile(column, column);
    for (int i = shape_.extent(row) - 1; i >= 0; --i) {
      T* least_row = least.data() + i * tile_side;
      for (int k = tile_side - 1; k > i && row != column; --k) {
        min_plus.relax_row(least_row, left[i * tile_side + k], cells + k * tile_side);
      }
      for (int j = row == column ? i + 1 : 0; j < shape_.extent(column); ++j) {
        const bool is_one_item = (column - row) * tile_side + j - i == 1;
        T& cell = cells[i * tile_side + j];
        if (!add_weight(cell, is_one_item ? T{} : least_row[j])) return false;
        min_plus.relax_row(least_row, cell, below + j * tile_side);
      }
    }
    return true;
  }

  Shape shape_;
  T* places_;
};

/// Of the mean diagonal.
Work work_of(Shape shape, int value_bytes, Launch launch) {
  constexpr double instructions_per_cell = 60;  // Mostly the wait for the cell to its left.
  constexpr double copying_per_cell = 18;       // By one thread, while the others wait.
  const auto tiles = static_cast<double>(shape.tiles);
  const double blocks = std::min<double>(launch.threads, (tiles + 1) / 2);
  const double products = tiles * (tiles - 1) * (tiles - 2) / 6;
  const double cells = 0.5 * shape.points * shape.points;
  const double product = on_cpu::min_plus_instructions(value_bytes, launch.register_bytes);
  return {.rounds = tiles,
          .blocks = blocks,
          .bytes = (2 * products * tile_places + 3 * cells) * value_bytes / tiles,
          .instructions = ((products + 1.5 * cells / tile_places) * product +
                           cells * (instructions_per_cell + blocks * copying_per_cell)) /
                          tiles,
          .chain = 2.0 * (launch.threads - 1)};
}

template <class T>
T solve(Shape shape, Launch launch, const RecurrenceCall<T>& call) {
  const std::int64_t items = shape.points - 1;
  Table<T> table(shape, call.w, call.scratch);
  table.fill(launch);
  if (call.order != nullptr) {
    trace_order(items, call.order, [&](std::uint32_t i, std::uint32_t j) { return table.split_of(i, j); });
  }
  if (call.c != nullptr) table.copy_to(call.c);
  return table(0, items);
}

template <class T>
RecurrenceSolver<T> solver_of(Shape shape, Launch launch) {
  require_host_memory(shape.bytes(sizeof(T)), "the table of " + std::to_string(shape.points - 1) + " items");
  return {Backend::cpu, "the upper triangle in tiles of 64", static_cast<std::size_t>(shape.bytes(sizeof(T))),
          [=](const RecurrenceCall<T>& call) { return solve(shape, launch, call); }};
}

}  // namespace

template <class T>
void offer_on_cpu(std::int64_t items, Offers<RecurrenceSolver<T>>& offers) {
  const Profile profile = cpu_profile();
  const Shape shape(items);
  for (const int bytes : on_cpu::register_widths()) {
    for (const int threads : thread_counts(profile)) {
      const Launch launch{bytes, threads};
      offers.add(profile,
                 "wavefront bits=" + std::to_string(8 * bytes) + " threads=" + std::to_string(threads),
                 work_of(shape, sizeof(T), launch), shape.bytes(sizeof(T)),
                 [=] { return solver_of<T>(shape, launch); });
    }
  }
}

template void offer_on_cpu(std::int64_t, Offers<RecurrenceSolver<float>>&);
template void offer_on_cpu(std::int64_t, Offers<RecurrenceSolver<double>>&);
template void offer_on_cpu(std::int64_t, Offers<RecurrenceSolver<std::int32_t>>&);
template void offer_on_cpu(std::int64_t, Offers<RecurrenceSolver<std::int64_t>>&);

}  // namespace warpfit::chain
