// A whole loop as one kernel. A pass is a round, and the matrices stay in shared memory from the first on.
//
// A row's step runs in the thread that has its product. Each block ends a round by leaving its sums, and
// starts the next by adding up those of all, so every block keeps its own copy of the state and no further
// barrier is needed.
#pragma once

#include <cuda/std/tuple>

#include "iterate/plan_gpu.cuh"
#include "iterate/sweep.cuh"
#include "spmv/slots.cuh"

namespace warpfit::on_gpu {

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
  [[nodiscard]] __device__ Bundle<T, held_depth> gather(std::uint32_t turn, const T* x) const {
    Bundle<T, held_depth> gathered;
#pragma unroll
    for (int slot = 0; slot < held_depth; ++slot) {
      const std::uint32_t column = columns_[place(turn, slot)];
      gathered.of[slot] = column != UINT32_MAX ? x[column] : T{};
    }
    keep_loads_together();
    return gathered;
  }

  /// This thread's part of its row.
  [[nodiscard]] __device__ Bundle<T, 1> multiply(std::uint32_t turn,
                                                 const Bundle<T, held_depth>& gathered) const {
    Bundle<T, 1> sum{};
#pragma unroll
    for (int slot = 0; slot < held_depth; ++slot) {
      sum.add_product(matrix_.has_values ? values_[place(turn, slot)] : static_cast<T>(matrix_.constant),
                      {gathered.of[slot]});
    }
    return sum;
  }

  /// The row whose product this thread will have, or `no_row`.
  [[nodiscard]] __device__ std::uint32_t own_row(std::uint32_t turn) const {
    const std::uint32_t tag = tags_[turn * blockDim.x + threadIdx.x];
    return threadIdx.x % (1U << spread_in(tag)) == 0 ? tag >> spread_bits : no_row;
  }

  /// The whole block adds up the parts. Returns the row whose product this thread then has, or `no_row`.
  __device__ std::uint32_t join(std::uint32_t turn, Bundle<T, 1>& sum) const {
    const std::uint32_t tag = tags_[turn * blockDim.x + threadIdx.x];
    const int widest = from_lane(spread_in(tag), 0);
    const bool has_row = join_row(sum, tag, widest, matrix_.padded, group(turn), matrix_.scratch);
    if (group(turn) < matrix_.padded.wide_blocks)
      __syncthreads();  // The next join takes the same shared memory.
    return has_row ? tag >> spread_bits : no_row;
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

/// A barrier empties the multiprocessor's cache, so a step's loads would each wait for the L2 cache after the
/// product.
struct Prefetch {
  template <class T>
  __device__ void operator()(const T* vector) const {
    if (vector != nullptr)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(vector + row)));
  }

  std::uint32_t row;
};

template <class Step>
__device__ void prefetch(const Step& step, std::uint32_t row) {
  if constexpr (requires { step.reads(Prefetch{}); }) step.reads(Prefetch{row});
}

template <class State, class T, class... Steps>
struct Resident {
  static constexpr int most_threads = 1024;
  static constexpr int least_blocks = 1;
  static constexpr int count = sizeof...(Steps);
  static constexpr int most_sums = std::max({Steps::sums...});

  __device__ bool operator()(Barrier, std::uint32_t round) const {
    if (round == 0) {
      if (threadIdx.x == 0) own() = *control;
      for (const HeldMatrix& matrix : matrices) {
        if (matrix.is_first) HeldRows<T>(matrix).load();
      }
    }
    return run_from<0>(round);
  }

  cuda::std::tuple<Steps...> steps;
  HeldMatrix matrices[count];
  const T* x[count];
  std::int64_t rows[count];
  Control<State>* control;
  double* partials;  ///< Two sets, taken in turn.

 private:
  __device__ static Control<State>& own() {
    __shared__ struct alignas(Control<State>) {
      char bytes[sizeof(Control<State>)];
    } room;
    return reinterpret_cast<Control<State>&>(room);
  }

  template <class Step>
  [[nodiscard]] __device__ Sums<Step>* partials_of(const Step&, std::uint32_t round) const {
    return reinterpret_cast<Sums<Step>*>(partials + round % 2 * gridDim.x * most_sums);
  }

  /// By the first warp.
  template <class Step>
  __device__ void finish(const Step& step, std::uint32_t round) const {
    constexpr int at_once = 5;  // Enough for one block on each of an H100's multiprocessors.
    Sums<Step> sums{};
    for (unsigned first = threadIdx.x; first < gridDim.x; first += at_once * warp_size) {
      Sums<Step> loaded[at_once];
#pragma unroll
      for (int k = 0; k < at_once; ++k) {
        loaded[k] = first + k * warp_size < gridDim.x ? partials_of(step, round)[first + k * warp_size]
                                                      : Sums<Step>{};
      }
      for (const Sums<Step>& each : loaded) sums.add(each);
    }
    __syncwarp();
    join_lanes(sums);
    if (threadIdx.x != 0) return;
    own().ended = !step.finish(own().state, sums.of);
    --own().passes_left;
  }

  template <int pass>
  __device__ bool run_from(std::uint32_t round) const {
    if constexpr (pass + 1 < count) {
      if (round % count != pass) return run_from<pass + 1>(round);
    }
    const auto& step = cuda::std::get<pass>(steps);
    const HeldRows<T> held(matrices[pass]);
    const bool multiplies = matrices[pass].groups > 0;
    const auto start = [&](std::uint32_t turn) {
      if (const std::uint32_t row = held.own_row(turn); row != no_row) prefetch(step, row);
      return held.gather(turn, x[pass]);
    };
    const auto gathered = held.has(0) ? start(0) : Bundle<T, held_depth>{};
    if (!multiplies && this_thread() < rows[pass]) prefetch(step, this_thread());
    if (round > 0 && threadIdx.x < warp_size)
      finish(cuda::std::get<(pass + count - 1) % count>(steps), round - 1);
    Bundle<T, 1> product = held.has(0) ? held.multiply(0, gathered) : Bundle<T, 1>{};
    __syncthreads();
    if (own().ended || own().passes_left == 0) {
      if (this_thread() == 0) *control = own();
      return false;
    }
    Sums<std::remove_cvref_t<decltype(step)>> sums{};
    for (std::uint32_t turn = 0; held.has(turn); ++turn) {
      if (turn > 0) product = held.multiply(turn, start(turn));
      if (const std::uint32_t row = held.join(turn, product); row != no_row)
        step.row(own().state, row, product.of[0], sums.of);
    }
    for (std::int64_t row = this_thread(); !multiplies && row < rows[pass]; row += gridDim.x * blockDim.x) {
      step.row(own().state, static_cast<std::uint32_t>(row), T{}, sums.of);
    }
    __syncwarp();
    join_block(sums);
    if (threadIdx.x == 0) partials_of(step, round)[blockIdx.x] = sums;
    return true;
  }
};

}  // namespace warpfit::on_gpu
