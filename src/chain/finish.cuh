// The splits of the recurrence that depend on a tile's own cells. They are its critical path on the GPU.
#pragma once

#include "chain/recurrence.hpp"
#include "core/side.hpp"
#include "primitives/min_plus.cuh"

namespace warpfit::on_gpu {

template <class T>
using CostTile = MinPlusTile<T, 1>;

inline constexpr int cost_side = 64;

/// A thread's cells are a patch of four by four.
inline constexpr int patches = cost_side / 4;

template <class T>
using Patch = Quad<T>[4];

template <class T>
struct FinishShared {
  /// The tiles on the main diagonal that lie to the left of this one and below it.
  Quad<T> left[cost_side][patches];
  Quad<T> below[cost_side][patches];
  /// The patches that the last step finished, and those of this step: [step % 2][row][column of patches].
  Quad<T> front[2][4][patches];
};

template <class T>
__device__ void load_patch(Patch<T>& patch, const Quad<T> (*rows)[patches], int column) {
#pragma unroll
  for (int i = 0; i < 4; ++i) patch[i] = rows[i][column];
}

/// Relaxes by the product of the patches in column `a_column` of four rows and in `b_column` of four others.
template <class T>
__device__ void relax_patch(CostTile<T>& tile, const Quad<T> (*a_rows)[patches], int a_column,
                            const Quad<T> (*b_rows)[patches], int b_column) {
  Patch<T> a;
  Patch<T> b;
  load_patch(a, a_rows, a_column);
  load_patch(b, b_rows, b_column);
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    tile.each([&](T& least, int i, int j) { least = add_min(least, a[i].at[k], b[k].at[j]); });
  }
}

/// Takes in the splits within the thread's own patch, and gives its costs to the front. They are not checked
/// here, where every other thread waits.
template <class T>
__device__ void finish_patch(const Patch<T>& weights, CostTile<T>& tile, FinishShared<T>& shared, int step) {
  Patch<T> left;
  Patch<T> below;
  Patch<T> costs;
  load_patch(left, shared.left + 4 * thread_row(), thread_row());
  load_patch(below, shared.below + 4 * thread_column(), thread_column());
#pragma unroll
  for (int i = 3; i >= 0; --i) {
    costs[i] = weights[i];
#pragma unroll
    for (int j = 0; j < 4; ++j) {
      T& least = tile.least[i][j];
#pragma unroll
      for (int k = 3; k > i; --k) least = add_min(least, left[i].at[k], costs[k].at[j]);
#pragma unroll
      for (int k = 0; k < j; ++k) least = add_min(least, costs[i].at[k], below[k].at[j]);
      chain::add_weight(costs[i].at[j], least);
    }
    shared.front[step % 2][i][thread_column()] = costs[i];
  }
}

/// Turns weights into costs, of which `columns` of the thread's lie within the table. False if one overflows.
///
/// For a tile off the main diagonal, whose `tile` has the least of all other splits. Patches finish along
/// diagonals from the lower left. Each that is still open takes in the newest of its row and of its column,
/// so no step has more than two products to wait for.
template <class T>
__device__ bool finish_tile(Patch<T>& cells, CostTile<T>& tile, FinishShared<T>& shared, int columns) {
  const int p = thread_row();
  const int q = thread_column();
  const int own_step = patches - 1 - p + q;
#pragma unroll 1
  for (int step = 0; step < 2 * patches - 1; ++step) {
    const int age = own_step - step + 1;  // How far off the newest patches are.
    const auto* newest = shared.front[(step + 1) % 2];
    if (age > 0 && p + age < patches) relax_patch(tile, shared.left + 4 * p, p + age, newest, q);
    if (age > 0 && q - age >= 0) relax_patch(tile, newest, q - age, shared.below + 4 * (q - age), q);
    if (step == own_step) finish_patch(cells, tile, shared, step);
    __syncthreads();
  }
  bool fits = true;
  tile.each([&](T least, int i, int j) { fits &= chain::add_weight(cells[i].at[j], least) || j >= columns; });
  return fits;
}

/// For a tile on the main diagonal, of which `extent` rows lie within the table. Cells finish by their
/// length, with four lanes for each. The costs are also written to their mirror images.
template <class T>
__device__ bool finish_triangle(Patch<T>& cells, FinishShared<T>& shared, int extent) {
  auto* c = reinterpret_cast<T(*)[cost_side]>(shared.left);
#pragma unroll
  for (int i = 0; i < 4; ++i) shared.left[4 * thread_row() + i][thread_column()] = cells[i];
  __syncthreads();
  const int i = static_cast<int>(threadIdx.x / 4);
  const int part = static_cast<int>(threadIdx.x % 4);
  bool fits = true;
  for (int length = 1; length < extent; ++length) {
    const int j = i + length;
    T least = length == 1 ? T{} : chain::nothing_yet<T>;
    if (j < extent) {
      for (int k = i + 1 + part; k < j; k += 4) least = add_min(least, c[i][k], c[j][k]);
    }
    for (int other = 1; other < 4; other *= 2)
      least = std::min(least, __shfl_xor_sync(all_lanes, least, other));
    if (j < extent && part == 0) {
      fits = chain::add_weight(c[i][j], least) && fits;
      c[j][i] = c[i][j];
    }
    __syncthreads();
  }
  load_patch(cells, shared.left + 4 * thread_row(), thread_column());
  __syncthreads();
  return fits;
}

}  // namespace warpfit::on_gpu
