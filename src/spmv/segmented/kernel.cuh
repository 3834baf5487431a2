// Each lane adds up its run, and leaves a sum in shared memory wherever a row ends. What a row has in earlier
// lanes is then carried to it, and the warp writes its rows of y together.
#pragma once

#include "spmv/join.cuh"
#include "spmv/segmented/hot_x.cuh"
#include "spmv/segmented/segmented.hpp"
#include "spmv/slots.cuh"

namespace warpfit::on_gpu {
namespace segmented_kernel {

struct Schedule {
  SegmentedView matrix;
  std::uint32_t prefetch_units;
};

/// A lane's way through its run.
template <class Sum>
struct Run {
  std::uint32_t ends;
  Sum* next;
  Sum sum;
};

template <class K, bool Hot>
struct Warp {
  using T = typename K::Number;
  using Sum = typename K::Sum;
  using Stored = typename K::Stored;

  static constexpr bool may_be_coded = sizeof(Stored) > 1 && !is_complex_number<T> && !Hot;

  /// A lane loads for as many entries at once as its registers hold.
  static constexpr int entry_bytes = sizeof(Sum) + (K::stores_values ? sizeof(T) : 0);
  static constexpr int most_quads = sizeof(Sum) > 8 ? 1 : entry_bytes > 8 || Hot ? 2 : 4;

  const SegmentedView& matrix;
  const Operands<K>& operands;
  const HotX<Sum>& hot_x;
  Sum* sums;

  __device__ Sum gather(const T* base, std::uint32_t index) const {
    const bool hot = index < matrix.hot.count;
    if constexpr (Hot) {
      return hot_x[index];
    } else if constexpr (K::width > 1) {  // Bundles of x would not fit in shared memory.
      return operands.gather(base, hot ? matrix.hot_columns[index] : index - matrix.hot.count);
    } else {
      return operands.gather(base, index);
    }
  }

  /// Adds some quads. A lane that has no run repeats the last one's, and marks no ends.
  template <int IndexBytes, bool Coded, int Quads>
  __device__ void add_quads(Run<Sum>& run, const std::byte* start, const Strip& strip,
                            std::uint32_t first) const {
    using Index = std::conditional_t<IndexBytes == 1, std::uint8_t,
                                     std::conditional_t<IndexBytes == 4, std::uint32_t, std::uint16_t>>;
    using Slot = std::conditional_t<Coded, std::uint8_t, Stored>;
    const std::uint32_t lanes = strip.lanes();
    const std::uint32_t lane = min(threadIdx.x % warp_size, lanes - 1);
    Slots<Index, quad> indices[Quads];
    Slots<std::uint8_t, quad> third_bytes[Quads]{};
    Slots<Slot, quad> stored[Quads]{};
#pragma unroll
    for (int q = 0; q < Quads; ++q) {
      indices[q] = load_slots<Index, quad>(start + strip.indices_at(), lane, lanes, first + q);
      if constexpr (IndexBytes == 3) {
        third_bytes[q] =
            load_slots<std::uint8_t, quad>(start + strip.third_bytes_at(), lane, lanes, first + q);
      }
    }
#pragma unroll
    for (int q = 0; q < Quads && K::stores_values; ++q) {
      stored[q] = load_slots<Slot, quad>(start + strip.values_at(), lane, lanes, first + q);
    }
    keep_loads_together();
    if constexpr (!Hot) await_earlier_kernels();
    const T* base = settled(operands.x_from(strip.base));
    Sum x[Quads * quad];
    const auto* dictionary = settled(reinterpret_cast<const Stored*>(start + strip.dictionary_at()));
    Stored looked_up[Quads * quad];
    decltype(operands.decode({})) decoded[Quads * quad];
#pragma unroll
    for (int u = 0; u < Quads * quad; ++u) {
      const std::uint32_t high = IndexBytes == 3 ? third_bytes[u / quad][u % quad] << 16 : 0;
      x[u] = gather(base, indices[u / quad][u % quad] + high);
      const auto slot = stored[u / quad][u % quad];
      if constexpr (Coded) {
        looked_up[u] = dictionary[slot];
      } else if constexpr (K::coding == Coding::dictionary) {
        decoded[u] = operands.decode(slot);
      } else {
        looked_up[u] = slot;
      }
    }
    keep_loads_together();
#pragma unroll
    for (int u = 0; u < Quads * quad; ++u) {
      if constexpr (K::coding != Coding::dictionary) decoded[u] = operands.decode(looked_up[u]);
      run.sum.add_product(decoded[u], x[u]);
      if ((run.ends & 1U << u) != 0) {
        *run.next++ = run.sum;
        run.sum = {};
      }
    }
    run.ends >>= Quads * quad;
  }

  template <int IndexBytes, bool Coded>
  __device__ void add_run(Run<Sum>& run, const std::byte* start, const Strip& strip) const {
    std::uint32_t first = 0;
#pragma unroll 1
    for (; first + most_quads <= strip.quads(); first += most_quads) {
      add_quads<IndexBytes, Coded, most_quads>(run, start, strip, first);
    }
    if constexpr (most_quads > 2) {
      if ((strip.quads() & 2) != 0) add_quads<IndexBytes, Coded, 2>(run, start, strip, first);
    }
    if constexpr (most_quads > 1) {
      if ((strip.quads() & 1) != 0) add_quads<IndexBytes, Coded, 1>(run, start, strip, strip.quads() - 1);
    }
  }

  template <bool Coded>
  __device__ void add_run(Run<Sum>& run, const std::byte* start, const Strip& strip) const {
    if (strip.index_bytes() == 2) return add_run<2, Coded>(run, start, strip);
    if (strip.index_bytes() == 3) return add_run<3, Coded>(run, start, strip);
    if (strip.index_bytes() == 1) return add_run<1, Coded>(run, start, strip);
    add_run<4, Coded>(run, start, strip);
  }

  /// The sum of what the lanes below have left over, back to the nearest in which a row ends.
  __device__ static Sum carry(Sum left_over, bool ends_a_row) {
    const int lane = this_lane();
    const std::uint32_t starts = (__ballot_sync(all_lanes, ends_a_row) | 1) << (warp_size - 1 - lane);
    const int reach = __clz(static_cast<int>(starts));
    const int farthest = __reduce_max_sync(all_lanes, reach);
#pragma unroll 1
    for (int distance = 1; distance <= farthest; distance *= 2) {
      const Sum lower = from_lane_below(left_over, distance);
      if (distance <= reach) left_over.add(lower);
    }
    const Sum carried = from_lane_below(left_over, 1);
    return lane > 0 ? carried : Sum{};
  }

  /// Lane i has word i of the strip's notes.
  __device__ void write_rows(const Strip& strip, std::uint32_t notes, Output<K> output) const {
    const std::uint32_t lane = this_lane();
    if (strip.is_part()) {
      Sum sum = sums[0];
      const Part part{from_lane(notes, 0), from_lane(notes, 1), from_lane(notes, 2)};
      if (output.join(sum, part, operands.scratch) && lane == 0) output.put(strip.row, sum);
    } else if (strip.has_empty_rows()) {
      const Sum* next = sums;
#pragma unroll 1
      for (std::uint32_t first = 0; first < strip.row_count(); first += warp_size) {
        const std::uint32_t filled = from_lane(notes, first / warp_size);
        Sum sum{};
        each_lane_of(filled, [&](int, int rank) { sum = next[rank]; });
        if (first + lane < strip.row_count()) output.put(strip.row + first + lane, sum);
        next += count_lanes(filled);
      }
    } else {
#pragma unroll 1
      for (std::uint32_t i = lane; i < strip.row_count(); i += warp_size) output.put(strip.row + i, sums[i]);
    }
    output.close();
  }

  __device__ void multiply(const Strip& strip, std::uint32_t ends, const Output<K>& output) const {
    constexpr int rows_apart = most_strip_rows / warp_size;
    if (rows_apart * this_lane() < strip.row_count()) output.expect(strip.row + rows_apart * this_lane());
    const std::byte* start = matrix.start_of(strip.place);
    std::uint32_t notes = 0;
    if (strip.has_notes()) {
      notes = load_once(reinterpret_cast<const std::uint32_t*>(start + Strip::notes_at) + this_lane() % 8);
    }
    Sum* first_sum = sums + sum_of_lanes_below(count_lanes(ends));
    Run<Sum> run{ends, first_sum, {}};
    if (may_be_coded && strip.is_coded()) {
      add_run<may_be_coded>(run, start, strip);
    } else {
      add_run<false>(run, start, strip);
    }
    const bool ends_a_row = ends != 0;
    const Sum carried = carry(run.sum, ends_a_row);
    if (ends_a_row) first_sum->add(carried);
    __syncwarp();
    await_earlier_kernels();
    write_rows(strip, notes, output);
    __syncwarp();
  }
};

/// Bundles take more registers and shared memory, so a block of them has fewer warps.
template <class K, bool Hot>
constexpr int most_warps = Hot             ? hot_block_warps
                           : K::width == 1 ? 32
                                           : 20;

/// A block takes neighbouring strips, so that their parts of x stay in its multiprocessor's cache.
template <class K, bool Hot>
__global__ void __launch_bounds__(most_warps<K, Hot>* warp_size, 1)
    multiply_strips(const __grid_constant__ Schedule schedule, const __grid_constant__ Operands<K> operands) {
  extern __shared__ uint4 shared[];
  __shared__ std::uint32_t untaken;
  const SegmentedView& matrix = schedule.matrix;
  let_next_kernel_start();
  const std::uint32_t own = from_lane(threadIdx.x / warp_size, 0);
  std::uint32_t index = matrix.firsts[blockIdx.x] + own;
  const std::uint32_t end = matrix.firsts[blockIdx.x + 1];
  if (threadIdx.x == 0) untaken = index + blockDim.x / warp_size;
  auto* memory = reinterpret_cast<typename K::Sum*>(shared);
  HotX hot_x(memory, matrix.hot);
  const Warp<K, Hot> warp{matrix, operands, hot_x,
                          memory + (Hot ? matrix.hot.in_block : 0) + own * matrix.most_sums};
  if (Hot || operands.updatable) await_earlier_kernels();
  if constexpr (Hot) hot_x.fill(matrix.hot_columns, operands);
  __syncthreads();
#pragma unroll 1
  while (index < end) {
    const Strip strip = matrix.strips[index];
    const Output<K> output(operands, index);
    index = from_lane(this_lane() == 0 ? atomicAdd(&untaken, 1) : 0, 0);
    const auto* all_ends = reinterpret_cast<const std::uint32_t*>(matrix.start_of(strip.place));
    // Lanes 0 and 1 find where the warp's next strip starts and ends.
    const std::uint32_t later = Hot ? 0 : matrix.strips[min(index + this_lane() % 2, end)].place;
    const std::uint32_t ends = load_once(all_ends + this_lane());
    if constexpr (!Hot) {
      const std::uint32_t place = from_lane(later, 0);
      prefetch_bytes(matrix.start_of(place),
                     min(from_lane(later, 1) - place, schedule.prefetch_units) * strip_alignment);
    }
    warp.multiply(strip, ends, output);
  }
  if constexpr (Hot) hot_x.await_partner();
}

}  // namespace segmented_kernel

struct SegmentedForm {
  static constexpr bool coded = true;

  template <class K>
  spmv::Multiply operator()(const K& types) const {
    using namespace segmented_kernel;
    constexpr int sum_bytes = sizeof(typename K::Sum);
    const Schedule schedule{view, static_cast<std::uint32_t>(launch.prefetch_bytes / strip_alignment)};
    const int hot_bytes = K::width == 1 ? static_cast<int>(view.hot.in_block) * sum_bytes : 0;
    const int warp_bytes = std::max(1, static_cast<int>(view.most_sums)) * sum_bytes;
    const int room = gpu::attributes().shared_bytes_per_block - 1024 - hot_bytes;
    const int warps = std::min({launch.warps, most_warps<K, false>, room / warp_bytes});
    const LaunchShape shape{launch.blocks, warps * warp_size, hot_bytes + warps * warp_bytes,
                            hot_bytes > 0 && view.hot.is_paired() ? 2 : 1};
    if constexpr (K::width == 1) {
      if (hot_bytes > 0) return launcher(multiply_strips<K, true>, types, shape, schedule, values);
    }
    return launcher(multiply_strips<K, false>, types, shape, schedule, values);
  }

  [[nodiscard]] std::int64_t pieces() const { return strips; }

  SegmentedView view;
  std::int64_t strips;
  ValueView values;
  SegmentedLaunch launch;
};

}  // namespace warpfit::on_gpu
