// The recurrence on the GPU: one round for each diagonal of tiles.
//
// Late diagonals have few tiles and long ranges of splits, and finishing a tile is slow and serial. So a
// round does two things side by side. Some blocks finish the tiles of its own diagonal. Meanwhile all blocks
// share the products of the next diagonal, evenly and with no regard to tiles: all but the two of each tile
// that need this round's results.
#pragma once

#include "chain/finish.cuh"
#include "model/profile.hpp"

namespace warpfit::on_gpu {

/// Starts as zeros.
template <class T>
struct WavefrontReport {
  std::uint64_t bad_weight;  ///< The complement of twice the first one's place, plus one if it is NaN.
  std::uint32_t overflows;
  std::uint32_t has_negative_cost;
  T cost;
};

/// Floats with a sign bit order as unsigned integers do, backwards.
template <class T>
__device__ void lower_atomically(T* address, T value) {
  using Signed = std::conditional_t<sizeof(T) == 8, long long, int>;
  Signed bits;
  memcpy(&bits, &value, sizeof bits);
  if (std::is_integral_v<T> || bits >= 0) {
    atomicMin(reinterpret_cast<Signed*>(address), bits);
  } else {
    atomicMax(as_word(address), static_cast<std::make_unsigned_t<Signed>>(bits));
  }
}

template <class T>
struct Wavefront {
  static constexpr int most_threads = tile_threads;
  static constexpr int least_blocks = sizeof(T) == 4 ? 3 : 2;
  static constexpr int tile_slabs = cost_side / slab_depth;
  static constexpr int tile_cells = cost_side * cost_side;

  /// The slabs of products that take as long as finishing a tile does, on a busy multiprocessor.
  static constexpr int finish_slabs = 32;

  union Shared {
    typename CostTile<T>::Shared panels;
    FinishShared<T> finish;
  };

  const T* w;
  T* table;    ///< Symmetric, so that both terms of split k lie in row k.
  T* pending;  ///< The least splits so far of each tile of two diagonals, in the order of the threads.
  WavefrontReport<T>* report;
  std::int64_t points;
  int tiles;

  __host__ __device__ std::int64_t stride() const { return std::int64_t{tiles} * cost_side; }

  __device__ bool operator()(Barrier, std::uint32_t round) const {
    const int diagonal = static_cast<int>(round);
    for (int row = static_cast<int>(blockIdx.x); row < tiles - diagonal; row += static_cast<int>(gridDim.x)) {
      finish(row, row + diagonal);
    }
    share_products(diagonal + 1);
    if (diagonal + 1 < tiles) return true;
    __syncthreads();
    if (this_thread() == 0) report->cost = table[points - 1];
    return false;
  }

 private:
  __device__ T* corner(int row, int column) const { return table + (row * stride() + column) * cost_side; }

  __device__ T* pending_of(int row, int diagonal) const {
    return pending + (std::int64_t{diagonal % 2} * tiles + row) * tile_cells + threadIdx.x;
  }

  /// Takes in the splits of `slabs` slabs of the table's rows.
  __device__ void relax(CostTile<T>& tile, int row, int column, int first_slab, int slabs) const {
    const T* first = table + first_slab * stride() * slab_depth;
    const Panel<T> left{first + row * cost_side, stride()};
    const Panel<T> below{first + column * cost_side, stride()};
    if constexpr (std::is_same_v<T, float>) {
      // Costs of this very round may set the flag meanwhile, but they are no terms here.
      if (__syncthreads_or(report->has_negative_cost) == 0) {
        return tile.template relax<PositiveFloats>(left, below, slabs, shared_as<Shared>().panels);
      }
    }
    tile.template relax<AnySign<T>>(left, below, slabs, shared_as<Shared>().panels);
  }

  /// Where a block's share of `slabs` starts, if the first `busy` blocks have one more tile to finish.
  __device__ static std::int64_t share_start(std::int64_t block, std::int64_t slabs, std::int64_t busy) {
    const std::int64_t blocks = gridDim.x;
    if (slabs < (blocks - busy) * finish_slabs)
      return std::max<std::int64_t>(block - busy, 0) * slabs / (blocks - busy);
    return block * (slabs + busy * finish_slabs) / blocks - std::min(block, busy) * finish_slabs;
  }

  __device__ void share_products(int diagonal) const {
    const int slabs_per_tile = (diagonal - 3) * tile_slabs;
    if (slabs_per_tile <= 0 || diagonal == tiles) return;
    const std::int64_t slabs = std::int64_t{tiles - diagonal} * slabs_per_tile;
    const int busy = (tiles - diagonal + 1) % static_cast<int>(gridDim.x);
    const std::int64_t end = share_start(blockIdx.x + 1, slabs, busy);
    for (std::int64_t slab = share_start(blockIdx.x, slabs, busy); slab < end;) {
      const auto row = static_cast<int>(slab / slabs_per_tile);
      const auto skipped = static_cast<int>(slab % slabs_per_tile);
      const auto count = static_cast<int>(std::min<std::int64_t>(end - slab, slabs_per_tile - skipped));
      CostTile<T> tile;
      tile.fill(chain::nothing_yet<T>);
      relax(tile, row, row + diagonal, (row + 2) * tile_slabs + skipped, count);
      T* least = pending_of(row, diagonal);
      tile.each([&](T value, int i, int j) { lower_atomically(least + (4 * i + j) * tile_threads, value); });
      slab += count;
    }
  }

  /// Places outside the triangle get zero, and reach no cell.
  __device__ void load_weights(Patch<T>& cells, int row, int column) const {
    const std::int64_t top = row * cost_side + 4 * thread_row();
    const std::int64_t left = column * cost_side + 4 * thread_column();
#pragma unroll
    for (int n = 0; n < 16; ++n) {
      const bool is_cell = top + n / 4 < left + n % 4 && left + n % 4 < points;
      cells[n / 4].at[n % 4] = is_cell ? w[(top + n / 4) * points + left + n % 4] : T{};
    }
#pragma unroll
    for (int n = 0; n < 16; ++n) {
      const T weight = cells[n / 4].at[n % 4];
      if (chain::is_weight(weight)) continue;
      const auto place = static_cast<std::uint64_t>((top + n / 4) * points + left + n % 4);
      atomic_max(&report->bad_weight, ~(2 * place + (weight < 0 ? 0 : 1)));
    }
  }

  /// The least of the splits in the tiles between. It leaves `pending` ready for the diagonal after next.
  __device__ void gather_products(CostTile<T>& tile, int row, int column) const {
    const int diagonal = column - row;
    T* least = pending_of(row, diagonal);
    tile.each([&](T& value, int i, int j) {
      T& place = least[(4 * i + j) * tile_threads];
      value = diagonal > 3 ? place : chain::nothing_yet<T>;
      place = chain::nothing_yet<T>;
    });
#pragma unroll 1
    for (int between = row + 1; between < column; between = std::max(between + 1, column - 1)) {
      relax(tile, row, column, between * tile_slabs, tile_slabs);
    }
    const bool has_one_item = diagonal == 1 && thread_row() == patches - 1 && thread_column() == 0;
    if (has_one_item) tile.least[3][0] = T{};
  }

  __device__ void store(const Patch<T>& cells, int row, int column) const {
    T* upper = corner(row, column) + 4 * (thread_row() * stride() + thread_column());
    T* lower = corner(column, row) + 4 * (thread_column() * stride() + thread_row());
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      *reinterpret_cast<Quad<T>*>(upper + i * stride()) = cells[i];
      if (row == column) continue;
      *reinterpret_cast<Quad<T>*>(lower + i * stride()) = {cells[0].at[i], cells[1].at[i], cells[2].at[i],
                                                           cells[3].at[i]};
    }
  }

  __device__ void finish(int row, int column) const {
    FinishShared<T>& shared = shared_as<Shared>().finish;
    const auto extent = static_cast<int>(std::min<std::int64_t>(points - column * cost_side, +cost_side));
    Patch<T> cells;
    bool fits = true;
    if (row == column) {
      load_weights(cells, row, column);
      fits = finish_triangle(cells, shared, extent);
    } else {
      CostTile<T> tile;
      gather_products(tile, row, column);
      fetch_rows(shared.left, {corner(row, row), stride()});
      fetch_rows(shared.below, {corner(column, column), stride()});
      __pipeline_commit();
      load_weights(cells, row, column);
      __pipeline_wait_prior(0);
      __syncthreads();
      fits = finish_tile(cells, tile, shared, std::clamp(extent - 4 * thread_column(), 0, 4));
    }
    if (!fits) atomic_or(&report->overflows, 1U);
    if constexpr (std::is_same_v<T, float>) {
      T least = 0;
#pragma unroll
      for (int n = 0; n < 16; ++n) least = fminf(least, cells[n / 4].at[n % 4]);
      if (least < 0) atomic_max(&report->has_negative_cost, 1U);
    }
    store(cells, row, column);
  }
};

}  // namespace warpfit::on_gpu
