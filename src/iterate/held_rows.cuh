// A matrix in the padded layout that stays in the shared memory of a resident kernel's blocks.
#pragma once

#include "iterate/plan_gpu.cuh"
#include "spmv/padded/join.cuh"
#include "spmv/slots.cuh"

namespace warpfit::on_gpu {

template <class T, int Vectors>
struct Gathered {
  struct alignas(Vectors * sizeof(T)) Element : Bundle<T, Vectors> {};

  Element of[held_depth];
};

template <class T, int Vectors>
struct HeldProduct {
  [[nodiscard]] __device__ auto value() const {
    if constexpr (Vectors == 1) {
      return sum.of[0];
    } else {
      return Pair<T>{sum.of[0], sum.of[1]};
    }
  }

  Bundle<T, Vectors> sum;
  std::uint32_t row;  ///< `no_row` in all but one of the row's threads.
};

/// This block's groups of a matrix.
template <class T>
class HeldRows {
 public:
  __device__ explicit HeldRows(const HeldMatrix& matrix) : matrix_(matrix) {
    const std::uint32_t slots = matrix.groups_per_block * held_depth * blockDim.x;
    values_ = reinterpret_cast<T*>(shared_room<char>() + matrix.shared_at);
    columns_ = reinterpret_cast<std::uint32_t*>(values_ + (matrix.has_values ? slots : 0));
    tags_ = columns_ + slots;
  }

  [[nodiscard]] __device__ bool has(std::uint32_t turn) const { return group(turn) < matrix_.groups; }

  /// Each thread loads only what it will read itself.
  __device__ void load() const {
    const PaddedView& padded = matrix_.padded;
    for (std::uint32_t turn = 0; has(turn); ++turn) {
      const std::uint32_t thread = group(turn) * blockDim.x + threadIdx.x;
      tags_[turn * blockDim.x + threadIdx.x] = padded.tags[thread];
      const auto copy = [&]<class From, class To>(From, const void* from, To* to, auto convert) {
        const auto slots = load_slots<From, held_depth>(from, this_lane(), warp_size, thread / warp_size);
#pragma unroll
        for (int slot = 0; slot < held_depth; ++slot) to[place(turn, slot)] = convert(slots[slot]);
      };
      const auto same = [](auto slot) { return slot; };
      if (matrix_.has_values) copy(T{}, padded.values, values_, same);
      if (padded.column_bytes == 4) {
        copy(std::uint32_t{}, padded.columns, columns_, same);
      } else {
        copy(std::uint16_t{}, padded.columns, columns_,
             [](std::uint16_t column) { return column == UINT16_MAX ? UINT32_MAX : column; });
      }
    }
  }

  /// Only starts the loads.
  template <int Vectors>
  [[nodiscard]] __device__ Gathered<T, Vectors> gather(std::uint32_t turn, const void* x) const {
    using Element = typename Gathered<T, Vectors>::Element;
    Gathered<T, Vectors> gathered;
#pragma unroll
    for (int slot = 0; slot < held_depth; ++slot) {
      const std::uint32_t column = columns_[place(turn, slot)];
      gathered.of[slot] = column != UINT32_MAX ? static_cast<const Element*>(x)[column] : Element{};
    }
    keep_loads_together();
    return gathered;
  }

  /// The whole block calls.
  template <int Vectors>
  [[nodiscard]] __device__ HeldProduct<T, Vectors> multiply(std::uint32_t turn,
                                                            const Gathered<T, Vectors>& gathered) const {
    Bundle<T, Vectors> sum{};
#pragma unroll
    for (int slot = 0; slot < held_depth; ++slot) {
      sum.add_product(matrix_.has_values ? values_[place(turn, slot)] : static_cast<T>(matrix_.constant),
                      gathered.of[slot]);
    }
    const std::uint32_t tag = tags_[turn * blockDim.x + threadIdx.x];
    const int widest = from_lane(spread_in(tag), 0);
    const bool has_row = join_row(sum, tag, widest, matrix_.padded, group(turn), matrix_.scratch);
    // The next join takes the same shared memory.
    if (group(turn) < matrix_.padded.wide_blocks) __syncthreads();
    return {sum, has_row ? tag >> spread_bits : no_row};
  }

 private:
  [[nodiscard]] __device__ static std::uint32_t group(std::uint32_t turn) {
    return turn * gridDim.x + blockIdx.x;
  }
  [[nodiscard]] __device__ static std::uint32_t place(std::uint32_t turn, int slot) {
    return (turn * held_depth + slot) * blockDim.x + threadIdx.x;
  }

  const HeldMatrix& matrix_;
  T* values_;
  std::uint32_t* columns_;
  std::uint32_t* tags_;
};

}  // namespace warpfit::on_gpu
