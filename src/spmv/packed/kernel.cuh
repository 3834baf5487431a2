// A warp multiplies a slice. Its lanes load 32 steps at once and pass them round by shuffles. A short slice
// would spend its time waiting for memory three times over, so each warp asks the L2 cache for a slice of the
// next wave.
#pragma once

#include "spmv/join.cuh"
#include "spmv/launch.cuh"
#include "spmv/packed/packed.hpp"

namespace warpfit::on_gpu {
namespace packed_kernel {

/// More would crowd the L2 cache with slices that long ones do not need, because they keep many loads in
/// flight.
inline constexpr std::uint32_t most_prefetched_bytes = 1024;

struct Schedule {
  PackedView matrix;
  std::uint32_t ahead;  ///< How many slices on from its own is the one that a warp prefetches.
};

template <class K, int Unroll>
struct Warp {
  using Sum = typename K::Sum;
  using Stored = typename K::Stored;

  const PackedView& matrix;
  const Operands<K>& operands;
  std::uint32_t lane;

  /// Adds some of the steps that the lanes hold. An idle lane loads its neighbour's index and value.
  template <Kind kind, class Value>
  __device__ void add_batch(Sum& sum, int first, Step held, Value held_value, const IndexOf<kind>*& indices,
                            const Stored*& values) const {
    const std::uint32_t own_lane = 1U << lane;
    bool live[Unroll];
    std::uint32_t distances[Unroll];
    Stored stored[Unroll]{};
    std::uint32_t taken = 0;
#pragma unroll
    for (int u = 0; u < Unroll; ++u) {
      const std::uint32_t lanes = from_lane(held.lanes, first + u);
      const std::uint32_t at = taken + count_lanes(lanes & (own_lane - 1));
      taken += count_lanes(lanes);
      live[u] = (lanes & own_lane) != 0;
      distances[u] = kind > Kind::diagonal ? load_once(indices + at) : lane;
      if constexpr (K::stores_values && kind != Kind::stencil) stored[u] = load_once(values + at);
    }
    if constexpr (kind > Kind::diagonal) indices += taken;
    if constexpr (kind != Kind::stencil) values += taken;
    keep_loads_together();
    Sum x[Unroll];
    Value decoded[Unroll];
#pragma unroll
    for (int u = 0; u < Unroll; ++u) {
      x[u] = operands.gather_if(live[u], from_lane(held.base, first + u) + distances[u]);
      if constexpr (K::coding == Coding::dictionary) decoded[u] = operands.decode(stored[u]);
    }
    keep_loads_together();
#pragma unroll
    for (int u = 0; u < Unroll; ++u) {
      if constexpr (K::coding != Coding::dictionary) decoded[u] = operands.decode(stored[u]);
      if constexpr (kind == Kind::stencil) decoded[u] = from_lane(held_value, first + u);
      if (live[u]) sum.add_product(decoded[u], x[u]);
    }
  }

  template <Kind kind>
  __device__ Sum sum_lanes(const std::byte* start, const Slice& slice) const {
    const auto* indices = reinterpret_cast<const IndexOf<kind>*>(start + slice.indices_at());
    const auto* values = reinterpret_cast<const Stored*>(start + slice.values_at());
    Step held{};
    decltype(operands.decode({})) held_value{};
    Sum sum{};
#pragma unroll 1
    for (int first = 0; first < slice.steps(); first += Unroll) {
      if (first % warp_size == 0) {
        const std::uint32_t step = min(first + lane, slice.steps() - 1);
        held = load_once(reinterpret_cast<const Step*>(start) + step);
        if constexpr (kind == Kind::stencil) held_value = operands.decode(load_once(values + step));
        if (step != first + lane) held.lanes = 0;
      }
      add_batch<kind>(sum, first, held, held_value, indices, values);
    }
    return sum;
  }

  __device__ void multiply(const Slice& slice, Output<K> output) const {
    const std::byte* start = matrix.start_of(slice);
    const auto* rows = reinterpret_cast<const std::uint16_t*>(start + slice.rows_at());
    std::uint32_t offset = lane;
    if (slice.rows() != Rows::in_order) offset = load_once(rows + (lane >> slice.spread()));
    if (slice.rows() == Rows::in_order && lane < slice.row_count()) output.expect(slice.row + lane);
    Sum sum = with_kind<K>(slice.kind(), [&](auto kind) { return sum_lanes<kind.value>(start, slice); });
    bool writes = lane < slice.row_count();
    if (slice.spread() > 0) {
      join_lanes(sum, slice.spread());
      writes = lane >> slice.spread() < slice.row_count() && lane % (1U << slice.spread()) == 0;
      if (slice.rows() == Rows::part) {
        offset = 0;
        writes &= output.join(sum, *reinterpret_cast<const Part*>(rows), operands.scratch);
      }
    }
    if (writes) output.put(slice.row + offset, sum);
    output.close();
  }
};

template <class K, int Unroll>
constexpr int registers = sizeof(typename K::Sum) > 8 ? 80
                          : Unroll > 4                ? 72
                                                      : 48;

template <class K, int Unroll>
__global__ void __maxnreg__((registers<K, Unroll>))
    multiply_packed(const __grid_constant__ Schedule schedule, const __grid_constant__ Operands<K> operands) {
  const PackedView& matrix = schedule.matrix;
  let_next_kernel_start();
  const Warp<K, Unroll> warp{matrix, operands, threadIdx.x % warp_size};
  const std::uint32_t index = blockIdx.x * (blockDim.x / warp_size) + from_lane(threadIdx.x / warp_size, 0);
  if (index >= matrix.count) return;
  const Slice slice = matrix.slices[index];
  // Lanes 0 and 1 find where the later slice starts and ends.
  const std::uint32_t later =
      __ldg(&matrix.slices[min(index + schedule.ahead + warp.lane % 2, matrix.count)].place);
  await_earlier_kernels();
  warp.multiply(slice, {operands, index});
  __syncwarp();
  prefetch_bytes(matrix.start_of({later}),
                 min((from_lane(later, 1) - later) * slice_alignment, most_prefetched_bytes));
}

}  // namespace packed_kernel

struct PackedForm : Packed {
  static constexpr bool coded = true;

  template <class K>
  spmv::Multiply operator()(const K& types) const {
    if constexpr (sizeof(typename K::Sum) <= 8) {
      if (launch.unroll == 8) return launcher_for<8>(types);
    }
    return launcher_for<4>(types);
  }

  template <int Unroll, class K>
  [[nodiscard]] spmv::Multiply launcher_for(const K& types) const {
    const int resident_warps = (1 << 16) / (packed_kernel::registers<K, Unroll> * warp_size);
    const packed_kernel::Schedule schedule{
        view, static_cast<std::uint32_t>(gpu::attributes().multiprocessors * resident_warps)};
    return launcher(packed_kernel::multiply_packed<K, Unroll>, types,
                    {divide_up(view.count, launch.warps), launch.warps * warp_size}, schedule, values);
  }

  [[nodiscard]] std::int64_t pieces() const { return view.count; }

  PackedLaunch launch;
};

}  // namespace warpfit::on_gpu
