#pragma once

#include <cuda/ptx>

#include "spmv/diagonal/diagonal.hpp"
#include "spmv/join.cuh"
#include "spmv/launch.cuh"

namespace warpfit::on_gpu {
namespace diagonal_kernel {

/// A kernel reads its arguments from constant memory, which costs neither a load nor a register.
template <class K, bool Stencil>
struct Arguments {
  DiagonalView matrix;
  std::uint32_t ahead;
  std::int32_t offsets[Stencil ? diagonals_in_word : most_diagonals];
  typename K::Number stencil[Stencil ? diagonals_in_word : 1];
};

__device__ inline std::uint32_t load_mask(const DiagonalView& matrix, std::uint32_t row, int word) {
  if (matrix.mask_bytes == 1) return load_once(static_cast<const std::uint8_t*>(matrix.masks) + row);
  return load_once(static_cast<const std::uint32_t*>(matrix.masks) + matrix.mask_index(row, word));
}

/// Rows bring in x through their last diagonal, and the others find it in the cache.
template <class K, bool Stencil>
__device__ void prefetch(const Arguments<K, Stencil>& given, const Operands<K>& operands, std::uint32_t row) {
  const DiagonalView& matrix = given.matrix;
  if (row >= matrix.rows) return;
  prefetch_line(static_cast<const std::byte*>(matrix.masks) + std::uint64_t{row} * min(matrix.mask_bytes, 4));
  const std::uint32_t column = row + given.offsets[matrix.count - 1];
  if (column < matrix.columns) prefetch_line(operands.x_from(column));
}

/// Lanes 0 and 1 give where a later warp's values start and end. More than the first would crowd the L2
/// cache.
template <class Stored>
__device__ void prefetch_values(const DiagonalView& matrix, std::int64_t start) {
  constexpr std::int64_t sector = 32;
  const std::int64_t begin = from_lane(start, 0) * sizeof(Stored) / sector * sector;
  const std::int64_t end = from_lane(start, 1) * sizeof(Stored) / sector * sector;
  prefetch_bytes(matrix.values + begin, std::min<std::int64_t>(end - begin, 2048));
}

/// Adds the diagonals from `first` on. Bit 0 of the mask stands for that one.
template <class K, bool Stencil>
__device__ void add_batch(typename K::Sum& sum, const Arguments<K, Stencil>& given,
                          const Operands<K>& operands, std::uint32_t row, int first, std::uint32_t mask,
                          const typename K::Stored*& values) {
  typename K::Stored stored[diagonals_in_batch]{};
  typename K::Sum x[diagonals_in_batch]{};
  const auto* own_x = settled(operands.x_from(row));
  await_earlier_kernels();
  std::uint32_t taken = 0;
#pragma unroll
  for (int u = 0; u < diagonals_in_batch; ++u) {
    const bool live = (mask & 1U << u) != 0;
    if constexpr (K::stores_values && !Stencil) {
      const std::uint32_t lanes = __ballot_sync(all_lanes, live);
      if (live)
        stored[u] = load_once(values + (taken + count_lanes(lanes & cuda::ptx::get_sreg_lanemask_lt())));
      taken += count_lanes(lanes);
    }
    if (live) x[u] = operands.gather(own_x, given.offsets[first + u]);
  }
  if constexpr (!Stencil) values = settled(values + taken);
  keep_loads_together();
#pragma unroll
  for (int u = 0; u < diagonals_in_batch; ++u) {
    if constexpr (Stencil) {
      sum.add_product(given.stencil[first + u], x[u]);
    } else if (K::stores_zeros || (mask & 1U << u) != 0) {
      sum.add_product(operands.decode(stored[u]), x[u]);
    }
  }
}

template <class K, bool Stencil>
__global__ void __launch_bounds__(256) multiply_diagonals(const __grid_constant__ Arguments<K, Stencil> given,
                                                          const __grid_constant__ Operands<K> operands) {
  const DiagonalView& matrix = given.matrix;
  let_next_kernel_start();
  const std::uint32_t row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row / warp_size * warp_size >= matrix.rows) return;
  std::uint32_t mask = load_mask(matrix, row, 0);
  Output<K> output(operands, row / warp_size);
  if (row + given.ahead < matrix.rows) output.expect(row + given.ahead);
  if (given.ahead > 0) prefetch(given, operands, row + given.ahead);
  const auto* values = reinterpret_cast<const typename K::Stored*>(matrix.values);
  typename K::Sum sum{};
  if constexpr (Stencil) {
#pragma unroll
    for (int first = 0; first < diagonals_in_word; first += diagonals_in_batch) {
      if (first == 0 || first < matrix.count)
        add_batch(sum, given, operands, row, first, mask >> first, values);
    }
  } else {
    const bool prefetches = K::stores_values && given.ahead > 0;
    const std::uint32_t later_row = min(row + given.ahead + this_lane() % 2 * warp_size, matrix.padded_rows);
    const std::int64_t later = prefetches ? matrix.starts[later_row / warp_size] : 0;
    if constexpr (K::stores_values) values = settled(values + load_once(matrix.starts + row / warp_size));
#pragma unroll 1
    for (int word = 0, first = 0; first < matrix.count; ++word) {
      const int end = min(first + diagonals_in_word, matrix.count);
      const std::uint32_t next = end < matrix.count ? load_mask(matrix, row, word + 1) : 0;
#pragma unroll 1
      for (; first < end; first += diagonals_in_batch, mask >>= diagonals_in_batch) {
        add_batch(sum, given, operands, row, first, mask, values);
      }
      mask = next;
    }
    if (prefetches) prefetch_values<typename K::Stored>(matrix, later);
  }
  if (row < matrix.rows) output.put(row, sum);
  output.close();
}

}  // namespace diagonal_kernel

struct DiagonalForm {
  static constexpr bool coded = true;

  template <class K>
  spmv::Multiply operator()(const K& types) const {
    if constexpr (K::coding == Coding::plain && !is_complex_number<typename K::Number>) {
      if (!diagonals.stencil.empty()) return launcher_for<true>(types);
    }
    return launcher_for<false>(types);
  }

  template <bool Stencil, class K>
  [[nodiscard]] spmv::Multiply launcher_for(const K& types) const {
    diagonal_kernel::Arguments<K, Stencil> given{view, launch.ahead};
    std::ranges::copy(diagonals.offsets, given.offsets);
    std::ranges::transform(diagonals.stencil, given.stencil, number_from<typename K::Number>);
    return launcher(diagonal_kernel::multiply_diagonals<K, Stencil>, types,
                    {divide_up(view.rows, launch.threads), launch.threads}, given, values);
  }

  [[nodiscard]] std::int64_t pieces() const { return view.padded_rows / warp_size; }

  DiagonalView view;
  Diagonals diagonals;
  ValueView values;
  DiagonalLaunch launch;
};

}  // namespace warpfit::on_gpu
