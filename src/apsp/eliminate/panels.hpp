// The weights of the shortcuts, and the steps that make and read them. A warp takes each step, on either
// side.
//
// With routes kept within a front's subtree, row j of its `toward` panel has the distances from its boundary
// and its members to member j, and row j of its `away` panel those from member j. The core is like one
// `toward` panel, whose routes are free. In a symmetric graph the two panels are one.
#pragma once

#include <cstdint>

#include "apsp/eliminate/layout.hpp"
#include "core/side.hpp"

namespace warpfit::WARPFIT_SIDE::eliminate {

using namespace apsp::eliminate;
using apsp::infinity;

template <class T>
WARPFIT_KERNEL T lesser(T a, T b) {
  return b < a ? b : a;
}

/// Numbers with no sign bit order as integers do. The least of them does not depend on who comes first.
template <class T>
WARPFIT_KERNEL void lower_atomically(T* address, T value) {
#ifdef __CUDACC__
  atomicMin(as_word(address), *as_word(&value));
#else
  T seen = atomic_load(address);
  while (value < seen && !std::atomic_ref(*address).compare_exchange_weak(seen, value)) {
  }
#endif
}

/// Lets each lane read what the others have written.
WARPFIT_KERNEL inline void share_writes() {
#ifdef __CUDACC__
  __syncwarp();
#endif
}

template <class T>
struct Panels {
  const Front* fronts;
  const Update* updates;
  const std::uint32_t *boundary_rows, *boundary_depths, *front_of_row;
  T *toward, *away, *core;
  std::uint32_t core_rows, core_pitch;

  /// The cell for the arc between two rows.
  [[nodiscard]] WARPFIT_KERNEL T* cell(std::uint32_t from, std::uint32_t to) const {
    if (from < core_rows && to < core_rows) return core + std::int64_t{to} * core_pitch + from;
    if (front_of_row[to] >= front_of_row[from]) {
      return toward + row_start(to) + column(fronts[front_of_row[to]], from);
    }
    return away + row_start(from) + column(fronts[front_of_row[from]], to);
  }

  /// Floyd-Warshall among a front's members. Its children must have passed on their shortcuts.
  WARPFIT_KERNEL void close_members(const Front& front) const {
    const std::int64_t start = front.panel + front.width();
    const std::int64_t pitch = front.pitch();
    const int members = front.members;
    PerLane<T> rows[most_members];
    for (int j = 0; j < members; ++j) {
      each_lane(
          [&](int lane) { rows[j][lane] = lane < members ? toward[start + j * pitch + lane] : infinity<T>; });
      each_lane_of(1U << j, [&](int lane, int) { rows[j][lane] = 0; });
    }
    for (int p = 0; p < members; ++p) {
      const PerLane<T> pivot = rows[p];
      for (int j = 0; j < members; ++j) {
        const T weight = from_lane(rows[j], p);
        each_lane([&](int lane) { rows[j][lane] = lesser<T>(rows[j][lane], weight + pivot[lane]); });
      }
    }
    for (int j = 0; j < members; ++j) {
      each_lane_of(first_lanes(members), [&](int lane, int) {
        toward[start + j * pitch + lane] = rows[j][lane];
        if (away != toward) away[start + lane * pitch + j] = rows[j][lane];
      });
    }
  }

  /// Lets the routes of a warp of boundary columns pass through the members.
  WARPFIT_KERNEL void close_boundary(const Front& front, T* panels, std::uint32_t first) const {
    T* const panel = panels + front.panel;
    for (std::int64_t j = 0; j < front.members; ++j) {
      T* const row = panel + j * front.pitch();
      const PerLane<T> least =
          through_members(front, row + front.width(), 1, panel + first, front.degree - first);
      each_lane_of(first_lanes(front.degree - first),
                   [&](int lane, int) { row[first + lane] = least[lane]; });
    }
  }

  /// Hands the shortcuts through a closed front to a few of its neighbours.
  WARPFIT_KERNEL void pass_on(const Update& update) const {
    const Front front = fronts[update.front];
    const std::uint32_t* const rows = boundary_rows + front.boundary;
    const bool to_core = rows[update.first] < core_rows;
    const Front owner = fronts[front_of_row[rows[update.first]]];
    for (std::uint32_t first = 0; first < update.columns; first += warp_size) {
      const std::uint32_t lanes = first_lanes(update.columns - first);
      PerLane<std::uint32_t> columns{};
      each_lane_of(lanes, [&](int lane, int) {
        columns[lane] = to_core ? rows[first + lane] : column(owner, rows[first + lane]);
      });
      const auto lower = [&](T* row, const T* weights, const T* others) {
        const PerLane<T> least = through_members(front, weights + front.panel, front.pitch(),
                                                 others + front.panel, update.columns - first);
        each_lane_of(lanes, [&](int lane, int) { lower_atomically(row + columns[lane], least[lane]); });
      };
      for (std::uint32_t i = update.first; i < update.first + update.count; ++i) {
        const std::int64_t start = to_core ? std::int64_t{rows[i]} * core_pitch : row_start(owner, rows[i]);
        lower((to_core ? core : toward) + start, away + i, toward + first);
        if (!to_core && away != toward) lower(away + start, toward + i, away + first);
      }
    }
  }

  /// Climbs from a row to its root, and leaves its distance from each ancestor in `label`.
  WARPFIT_KERNEL void climb(std::uint32_t row, T* label) const {
    Front front = fronts[front_of_row[row]];
    const std::uint32_t own = front.depth + row - front.first_row;
    const std::uint32_t depths = row < core_rows ? slice_rows : front.depth + front.members;
    for (std::uint32_t first = 0; first < depths; first += warp_size) {
      each_lane_of(first_lanes(depths - first),
                   [&](int lane, int) { label[first + lane] = first + lane == own ? T{0} : infinity<T>; });
    }
    if (row < core_rows) return;
    for (;; front = fronts[front.parent]) {
      share_writes();
      climb_through(front, label);
      if (front.parent == none) return;
    }
  }

 private:
  WARPFIT_KERNEL static std::uint32_t first_lanes(std::uint32_t count) {
    return count < warp_size ? (1U << count) - 1 : all_lanes;
  }

  WARPFIT_KERNEL static std::int64_t row_start(const Front& front, std::uint32_t row) {
    return front.panel + std::int64_t{row - front.first_row} * front.pitch();
  }

  [[nodiscard]] WARPFIT_KERNEL std::int64_t row_start(std::uint32_t row) const {
    return row_start(fronts[front_of_row[row]], row);
  }

  [[nodiscard]] WARPFIT_KERNEL std::uint32_t column(const Front& front, std::uint32_t row) const {
    if (row >= front.first_row) return front.width() + row - front.first_row;
    return last_at_most(boundary_rows + front.boundary, front.degree, row);
  }

  /// For a warp of a panel's columns, the least over the members of a weight plus the member's entry. Past
  /// the first `wanted` lie cells that other threads may be writing, so a CPU does not read them.
  WARPFIT_KERNEL static PerLane<T> through_members(const Front& front, const T* weights, std::int64_t stride,
                                                   const T* columns,
                                                   [[maybe_unused]] std::uint32_t wanted = warp_size) {
    PerLane<T> least;
    each_lane([&](int lane) { least[lane] = infinity<T>; });
    const std::int64_t pitch = front.pitch();
#ifndef __CUDACC__
    if (wanted < warp_size) {
      for (std::int64_t p = 0; p < front.members; ++p) {
        const T weight = weights[p * stride];
        for (std::uint32_t lane = 0; lane < wanted; ++lane)
          least[lane] = lesser<T>(least[lane], weight + columns[p * pitch + lane]);
      }
      return least;
    }
#endif
    for (std::int64_t p = 0; p < front.members; ++p) {
      const T weight = weights[p * stride];
      each_lane([&](int lane) { least[lane] = lesser<T>(least[lane], weight + columns[p * pitch + lane]); });
    }
    return least;
  }

  /// The members' entries change last, as the boundary's are made from them.
  WARPFIT_KERNEL void climb_through(const Front& front, T* label) const {
    const T* const panel = toward + front.panel;
    for (std::uint32_t first = 0; first < front.degree; first += warp_size) {
      const PerLane<T> least = through_members(front, label + front.depth, 1, panel + first);
      each_lane_of(first_lanes(front.degree - first), [&](int lane, int) {
        T& entry = label[boundary_depths[front.boundary + first + lane]];
        entry = lesser(entry, least[lane]);
      });
    }
    const PerLane<T> least = through_members(front, label + front.depth, 1, panel + front.width());
    share_writes();
    each_lane_of(first_lanes(front.members), [&](int lane, int) { label[front.depth + lane] = least[lane]; });
  }
};

}  // namespace warpfit::WARPFIT_SIDE::eliminate
