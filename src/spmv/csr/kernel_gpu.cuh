#pragma once

#include "spmv/csr/csr.hpp"
#include "spmv/join.cuh"
#include "spmv/launch.cuh"

namespace warpfit::on_gpu {

/// Takes the entries from `own` on, `stride` apart.
template <class K>
__device__ typename K::Sum sum_batches(const CsrView& csr, const Operands<K>& operands, EntryRange range,
                                       int own, int stride) {
  constexpr int unroll = 4;
  const std::uint32_t* columns = csr.column + range.begin;
  const auto* values = static_cast<const typename K::Stored*>(csr.values) + range.begin;
  const int length = static_cast<int>(range.end - range.begin);
  typename K::Sum sum{};
  for (int first = own; first < length; first += unroll * stride) {
    typename K::Stored stored[unroll];
    std::uint32_t column[unroll];
#pragma unroll
    for (int u = 0; u < unroll; ++u) {
      const int at = min(first + u * stride, length - 1);
      column[u] = columns[at];
      stored[u] = values[at];
    }
    keep_loads_together();
    typename K::Sum x[unroll];
#pragma unroll
    for (int u = 0; u < unroll; ++u) x[u] = operands.gather(column[u]);
    keep_loads_together();
#pragma unroll
    for (int u = 0; u < unroll; ++u) {
      if (first + u * stride < length) sum.add_product(operands.decode(stored[u]), x[u]);
    }
  }
  return sum;
}

/// The loop is compiled once for each way of gathering, so that no branch comes between its loads.
template <class K>
__device__ typename K::Sum sum_lane(const CsrView& csr, Operands<K> operands, EntryRange range, int own,
                                    int stride) {
  if (K::width > 1 && operands.whole_x) return sum_batches(csr, operands, range, own, stride);
  operands.whole_x = false;
  return sum_batches(csr, operands, range, own, stride);
}

/// A warp has the sums of one part.
template <class K>
__device__ void finish_part(const Operands<K>& operands, const RowPart& own, typename K::Sum sum,
                            PartSlot* slots) {
  join_lanes(sum);
  Output<K> output(operands, this_thread() / warp_size);
  if (own.part.count > 1 && !output.join(sum, own.part, slots)) return;
  if (this_lane() == 0) output.put(own.row, sum);
  output.close();
}

/// Neighbouring threads take the 2^bits bundles, and then come the lanes that share the row's entries.
template <class K>
__device__ void multiply_row(const CsrLayout& matrix, const Operands<K>& operands, std::int64_t thread,
                             int bits) {
  const CsrView& csr = matrix.csr;
  const Operands<K> own = operands.bundle(thread % (1U << bits));
  const int lane = (thread >> bits) % (1U << matrix.shape.spread);
  const std::int64_t row = thread >> (bits + matrix.shape.spread);
  const bool whole = own.vectors > 0 && row < csr.rows && csr.length(row) <= matrix.shape.longest_whole;
  const EntryRange range = whole ? EntryRange{csr.offsets[row], csr.offsets[row + 1]} : EntryRange{};
  auto sum = sum_lane(csr, own, range, lane, 1 << matrix.shape.spread);
  join_lanes(sum, matrix.shape.spread, matrix.shape.spread, 1 << bits);
  Output<K> output(own, this_thread() / warp_size);
  if (whole && lane == 0) output.put(row, sum);
  output.close();
}

/// The first warps take the parts, which run longest.
template <class K>
__global__ void multiply_csr(const __grid_constant__ CsrLayout matrix,
                             const __grid_constant__ Operands<K> operands) {
  let_next_kernel_start();
  await_earlier_kernels();
  const std::int64_t past_parts = this_thread() - std::int64_t{matrix.part_count} * warp_size;
  if (past_parts >= 0) return multiply_row(matrix, operands, past_parts, 0);
  const RowPart own = matrix.parts[this_thread() / warp_size];
  const auto sum =
      sum_lane(matrix.csr, operands, entries_of_part(matrix.csr, own.row, own.part), this_lane(), warp_size);
  finish_part(operands, own, sum, static_cast<PartSlot*>(operands.scratch));
}

/// Several bundles at once, so that lanes read a row of x together. A part takes a block, which ends with a
/// warp for each bundle.
template <class K>
__global__ void multiply_wide_csr(const __grid_constant__ CsrLayout matrix,
                                  const __grid_constant__ Operands<K> operands) {
  __shared__ typename K::Sum sums[csr_block_threads];
  let_next_kernel_start();
  await_earlier_kernels();
  const int bits = matrix.shape.bundle_bits;
  const std::int64_t past_parts = this_thread() - std::int64_t{matrix.part_count} * csr_block_threads;
  if (past_parts >= 0) return multiply_row(matrix, operands, past_parts, bits);
  const RowPart own = matrix.parts[blockIdx.x];
  const Operands<K> gathering = operands.bundle(threadIdx.x % (1U << bits));
  const EntryRange range =
      gathering.vectors > 0 ? entries_of_part(matrix.csr, own.row, own.part) : EntryRange{};
  sums[threadIdx.x] = sum_lane(matrix.csr, gathering, range, threadIdx.x >> bits, csr_block_threads >> bits);
  __syncthreads();
  const int bundle = threadIdx.x / warp_size;
  const Operands<K> storing = operands.bundle(bundle);
  if (storing.vectors <= 0) return;
  typename K::Sum sum{};
  for (int i = (this_lane() << bits) + bundle; i < csr_block_threads; i += warp_size << bits)
    sum.add(sums[i]);
  finish_part(storing, own, sum,
              static_cast<PartSlot*>(operands.scratch) + std::int64_t{bundle} * matrix.slot_count);
}

struct CsrForm {
  static constexpr bool coded = false;

  template <class K>
  spmv::Multiply operator()(const K& types) const {
    const int threads = matrix.shape.threads;
    if constexpr (K::width > 1) {
      const std::int64_t blocks =
          matrix.part_count + divide_up(row_threads() << matrix.shape.bundle_bits, threads);
      if (matrix.shape.bundle_bits > 0)
        return launcher(multiply_wide_csr<K>, types, {blocks, threads}, matrix, values);
    }
    return launcher(multiply_csr<K>, types, {pieces() * warp_size / threads, threads}, matrix, values);
  }

  [[nodiscard]] std::int64_t row_threads() const { return matrix.csr.rows << matrix.shape.spread; }
  [[nodiscard]] std::int64_t pieces() const {
    return round_up(std::int64_t{matrix.part_count} * warp_size + row_threads(), matrix.shape.threads) /
           warp_size;
  }

  CsrLayout matrix;
  ValueView values;
};

}  // namespace warpfit::on_gpu
