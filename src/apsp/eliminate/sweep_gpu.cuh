// The sweeps' kernels. A warp makes one slice for one strip of lanes, all in registers.
//
// Thread t holds the lanes t, t + 32, t + 64 and t + 96, so that the answer's rows, which may start anywhere,
// are written whole lines at a time. In the scratch those four lie together, for wide loads.
#pragma once

#include "apsp/eliminate/factors.hpp"
#include "apsp/eliminate/widths.hpp"
#include "primitives/min_plus.cuh"

namespace warpfit::on_gpu::eliminate {

inline constexpr int held_lanes = strip_lanes / warp_size;

/// The shuffle tells the compiler that all lanes agree, so that what follows takes no thread's registers.
__device__ inline std::uint32_t this_warp() { return __shfl_sync(all_lanes, threadIdx.x / warp_size, 0); }

/// A thread's four lanes of a row. They move as pieces of 16 bytes, which a warp keeps together.
template <class T>
struct Held {
  static constexpr int pieces = sizeof(T) * held_lanes / sizeof(int4);

  /// The thread's first piece of the row that starts at `rows`.
  __device__ static char* start(T* rows) {
    return reinterpret_cast<char*>(rows) + this_lane() * sizeof(int4);
  }

  __device__ void load(const char* from) {
    for (int i = 0; i < pieces; ++i) {
      reinterpret_cast<int4*>(&lanes)[i] = __ldg(reinterpret_cast<const int4*>(from) + i * warp_size);
    }
  }

  __device__ void store(char* to) const {
    for (int i = 0; i < pieces; ++i) {
      reinterpret_cast<int4*>(to)[i * warp_size] = reinterpret_cast<const int4*>(&lanes)[i];
    }
  }

  Quad<T> lanes;
};

/// A warp's copy of a slice's weights and slots, for up to 32 of its boundary.
template <class T>
struct Stage {
  __device__ void fetch(const Slice& slice, const T* all_weights, const std::uint32_t* boundary_slots,
                        std::uint32_t first) {
    __syncwarp();
    if (const std::uint32_t k = first + this_lane(); k < slice.width) {
      reinterpret_cast<std::uint32_t*>(slots)[this_lane()] = __ldg(boundary_slots + (slice.boundary + k));
#pragma unroll
      for (std::uint32_t r = 0; r < slice_rows; ++r) {
        reinterpret_cast<T*>(weights[r])[this_lane()] =
            __ldg(all_weights + slice.weights + (r * slice.pitch + k));
      }
    }
    __syncwarp();
  }

  __device__ void relax(Held<T> (&least)[slice_rows], std::uint32_t steps, const char* rows,
                        std::uint32_t row_bytes) const {
    using Form = std::conditional_t<std::is_same_v<T, float>, PositiveFloats, AnySign<T>>;
#pragma unroll 1
    for (std::uint32_t step = 0; step < steps; ++step) {
      const Quad<std::uint32_t> slot = slots[step];
      Held<T> in[boundary_step];
#pragma unroll
      for (int k = 0; k < boundary_step; ++k) in[k].load(rows + std::uint64_t{slot.at[k]} * row_bytes);
#pragma unroll
      for (int r = 0; r < slice_rows; ++r) {
        const Quad<T> weight = weights[r][step];
#pragma unroll
        for (int j = 0; j < held_lanes; ++j) {
          T& entry = least[r].lanes.at[j];
          entry = Form::relax(entry, {weight.at[0], in[0].lanes.at[j], weight.at[1], in[1].lanes.at[j]}, j);
          entry = Form::relax(entry, {weight.at[2], in[2].lanes.at[j], weight.at[3], in[3].lanes.at[j]}, j);
        }
      }
    }
  }

  __device__ void multiply(Held<T> (&least)[slice_rows], const Slice& slice, const T* all_weights,
                           const std::uint32_t* boundary_slots, const char* rows, std::uint32_t row_bytes) {
    for (Held<T>& row : least) row.lanes = {infinity<T>, infinity<T>, infinity<T>, infinity<T>};
    for (std::uint32_t first = 0; first < slice.width; first += warp_size) {
      fetch(slice, all_weights, boundary_slots, first);
      relax(least, min(slice.width - first, warp_size) / boundary_step, rows, row_bytes);
    }
  }

  Quad<T> weights[slice_rows][warp_size / boundary_step];
  Quad<std::uint32_t> slots[warp_size / boundary_step];
};

/// Slices by strips. A block takes a few of each, so that it shares rows and weights in its own cache. The
/// grid finishes a band of strips before the next, so that the band's rows stay in the last cache.
class Tiling {
 public:
  Tiling(const Slice* slices, std::int64_t count, std::int64_t strips)
      : slices_(slices),
        count_(count),
        strips_(strips),
        block_bits_(std::min(1, bits_for(strips))),
        band_bits_(std::min(5, bits_for(strips)) - block_bits_) {}

  [[nodiscard]] dim3 grid() const {
    return {static_cast<unsigned>(divide_up(count_, sweep_warps >> block_bits_) << band_bits_),
            static_cast<unsigned>(divide_up(strips_, 1 << (block_bits_ + band_bits_)))};
  }

  /// False if the warp has none.
  __device__ bool find(std::uint32_t warp, Slice& slice, std::uint32_t& strip) const {
    const std::uint32_t index =
        (blockIdx.x >> band_bits_) * (sweep_warps >> block_bits_) + (warp >> block_bits_);
    const std::uint32_t across = (blockIdx.y << band_bits_) + (blockIdx.x & ((1U << band_bits_) - 1));
    strip = (across << block_bits_) + (warp & ((1U << block_bits_) - 1));
    if (index >= count_ || strip >= strips_) return false;
    slice = slices_[index];
    return true;
  }

 private:
  const Slice* slices_;
  std::uint32_t count_;
  std::uint32_t strips_;
  int block_bits_;  ///< Of the strips in a block.
  int band_bits_;   ///< Of the blocks across a band.
};

template <class T>
struct Batch {
  Panels<T> panels;
  Tables tables;
  const std::uint32_t *places, *label_of_lane;
  T* labels;
  T* scratch;  ///< For each strip, a row for each of `slots`.
  std::uint32_t label_pitch, slots, lanes;
  apsp::Rows answer;  ///< From the first lane's column or row on.
  bool lanes_are_columns;

  /// As a variable it makes an address one multiply-add, which keeps off the units that take minima.
  std::uint32_t row_bytes = strip_lanes * sizeof(T);

  [[nodiscard]] __device__ T* strip_rows(std::uint32_t strip) const {
    return scratch + std::uint64_t{strip} * slots * strip_lanes;
  }
};

/// Extends labels from their roots' boundaries to the whole core. Here the strips are the core's columns.
template <class T>
__global__ void __launch_bounds__(sweep_threads, sweep_blocks<T>)
    cross_core(const __grid_constant__ Batch<T> batch, const Tiling tiling) {
  __shared__ Stage<T> stages[sweep_warps];
  const std::uint32_t warp = this_warp();
  Slice slice;
  std::uint32_t strip;
  if (!tiling.find(warp, slice, strip)) return;
  Held<T> least[slice_rows];
  stages[warp].multiply(least, slice, batch.labels, batch.tables.boundary_slots,
                        Held<T>::start(batch.panels.core + strip * strip_lanes),
                        batch.panels.core_pitch * sizeof(T));
  T* const labels = batch.labels + std::uint64_t{slice.first_row} * batch.label_pitch + strip * strip_lanes;
#pragma unroll
  for (std::uint32_t r = 0; r < slice_rows; ++r) {
    if (r < slice.rows) least[r].store(Held<T>::start(labels + r * batch.label_pitch));
  }
}

/// The route to a lane in the slice's own subtree need not touch the boundary.
template <class T>
__device__ void take_labels(Held<T> (&least)[slice_rows], const Slice& slice, const Batch<T>& batch,
                            std::uint32_t first_lane) {
  std::uint32_t places[held_lanes];
#pragma unroll
  for (int j = 0; j < held_lanes; ++j) places[j] = batch.places[first_lane + j * warp_size];
#pragma unroll
  for (int j = 0; j < held_lanes; ++j) {
    if (!slice.is_above(places[j])) continue;
    const std::uint64_t label = batch.label_of_lane[first_lane + j * warp_size];
    const T* const entries = batch.labels + label * batch.label_pitch + slice.label;
#pragma unroll
    for (int r = 0; r < slice_rows; ++r) least[r].lanes.at[j] = lesser(least[r].lanes.at[j], entries[r]);
  }
}

/// Lane r of the warp holds the vertex of row r. A row of an answer that is whole has under 2^32 bytes.
template <class Answer, class T>
__device__ void write_columns(const Held<T> (&least)[slice_rows], std::uint32_t rows,
                              std::uint32_t own_vertex, const Batch<T>& batch, std::uint32_t first_lane) {
  char* const column = reinterpret_cast<char*>(static_cast<Answer*>(batch.answer.data) + first_lane);
  const std::uint32_t row_bytes = batch.answer.pitch * sizeof(Answer);
#pragma unroll
  for (std::uint32_t r = 0; r < slice_rows; ++r) {
    if (r >= rows) break;
    const std::uint64_t vertex = __shfl_sync(all_lanes, own_vertex, r);
    auto* const row = reinterpret_cast<Answer*>(column + vertex * row_bytes);
#pragma unroll
    for (int j = 0; j < held_lanes; ++j) {
      if (first_lane + j * warp_size < batch.lanes)
        row[j * warp_size] = apsp::as_answer<Answer>(least[r].lanes.at[j]);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(sweep_threads, sweep_blocks<T>)
    descend(const __grid_constant__ Batch<T> batch, const Tiling tiling) {
  __shared__ Stage<T> stages[sweep_warps];
  const std::uint32_t warp = this_warp();
  Slice slice;
  std::uint32_t strip;
  if (!tiling.find(warp, slice, strip)) return;
  const bool has_row = this_lane() < slice.rows;
  const std::uint32_t own_slot = has_row ? batch.tables.slot_of_row[slice.first_row + this_lane()] : none;
  const std::uint32_t own_vertex = has_row ? batch.tables.vertex_of_row[slice.first_row + this_lane()] : none;
  const std::uint32_t first_lane = strip * strip_lanes + this_lane();
  char* const rows = Held<T>::start(batch.strip_rows(strip));
  Held<T> least[slice_rows];
  stages[warp].multiply(least, slice, batch.panels.away, batch.tables.boundary_slots, rows, batch.row_bytes);
  take_labels(least, slice, batch, first_lane);
  if (__any_sync(all_lanes, own_slot < batch.slots)) {
#pragma unroll
    for (int r = 0; r < slice_rows; ++r) {
      const std::uint32_t slot = __shfl_sync(all_lanes, own_slot, r);
      if (slot < batch.slots) least[r].store(rows + std::uint64_t{slot} * batch.row_bytes);
    }
  }
  if (!batch.lanes_are_columns) return;
  batch.answer.template with_type<T>(
      [&](auto zero) { write_columns<decltype(zero)>(least, slice.rows, own_vertex, batch, first_lane); });
}

inline constexpr int turning_warps = 8;
inline constexpr int turning_threads = turning_warps * warp_size;

/// The vertices of one block of `write_rows`.
template <class T>
inline constexpr int turned_vertices = 256 / sizeof(T);

/// Turns the scratch on its side, for lanes that are sources.
template <class T>
__global__ void __launch_bounds__(turning_threads) write_rows(const __grid_constant__ Batch<T> batch) {
  constexpr int side = turned_vertices<T>;
  __shared__ T tile[strip_lanes][side + 1];
  const std::uint32_t warp = this_warp();
  const std::uint32_t first_vertex = blockIdx.x * side;
#pragma unroll
  for (std::uint32_t i = 0; i < side / turning_warps; ++i) {
    const std::uint32_t column = i * turning_warps + warp;
    const std::uint32_t row = batch.tables.row_of_vertex[min(first_vertex + column, batch.slots - 1)];
    Held<T> held;
    held.load(Held<T>::start(batch.strip_rows(blockIdx.y) +
                             std::uint64_t{batch.tables.slot_of_row[row]} * strip_lanes));
#pragma unroll
    for (int j = 0; j < held_lanes; ++j) tile[j * warp_size + this_lane()][column] = held.lanes.at[j];
  }
  __syncthreads();
  const std::uint32_t first_lane = blockIdx.y * strip_lanes;
  const std::uint32_t lanes = min(strip_lanes, batch.lanes - first_lane);
  batch.answer.template with_type<T>([&](auto zero) {
    using Answer = decltype(zero);
    for (std::uint32_t lane = warp; lane < lanes; lane += turning_warps) {
      Answer* const row = batch.answer.template row<Answer>(first_lane + lane) + first_vertex;
#pragma unroll
      for (int j = 0; j < side / warp_size; ++j) {
        const std::uint32_t column = j * warp_size + this_lane();
        if (first_vertex + column < batch.slots) row[column] = apsp::as_answer<Answer>(tile[lane][column]);
      }
    }
  });
}

}  // namespace warpfit::on_gpu::eliminate
