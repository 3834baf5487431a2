// A whole loop as one kernel. A pass is a round, and the matrices stay in shared memory from the first on.
//
// A row's step runs in the thread that has its product. Each block ends a round by posting its sums, and
// starts the next by adding up those of all. That is the barrier, and every block keeps its own copy of the
// state. A pass with no product leaves each row with the thread that had it before, so the barrier ahead of
// it needs no fence.
#pragma once

#include <cuda/std/tuple>

#include "iterate/exchange.cuh"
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
    const std::uint32_t groups = max(1U, (1U << spread_in(tag)) >> matrix_.padded.block_bits);
    return threadIdx.x % (1U << spread_in(tag)) == 0 && ((group(turn) + 1) & (groups - 1)) == 0
               ? tag >> spread_bits
               : no_row;
  }

  /// The whole block adds up the parts, for the threads that have an `own_row`.
  __device__ void join(std::uint32_t turn, Bundle<T, 1>& sum) const {
    const std::uint32_t tag = tags_[turn * blockDim.x + threadIdx.x];
    join_row(sum, tag, from_lane(spread_in(tag), 0), matrix_.padded, group(turn), matrix_.scratch);
    if (group(turn) < matrix_.padded.wide_blocks)
      __syncthreads();  // The next join takes the same shared memory.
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
  static constexpr bool waits_itself = true;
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
  Exchange<most_sums> exchange;

 private:
  __device__ static Control<State>& own() {
    __shared__ struct alignas(Control<State>) {
      char bytes[sizeof(Control<State>)];
    } room;
    return reinterpret_cast<Control<State>&>(room);
  }

  template <int pass>
  using StepOf = cuda::std::tuple_element_t<pass % count, cuda::std::tuple<Steps...>>;

  /// Whether the pass takes its rows as the product before it did.
  [[nodiscard]] __device__ bool keeps_rows(int pass) const {
    const int before = (pass + count - 1) % count;
    return matrices[pass].groups == 0 && matrices[before].groups > 0 && rows[pass] == rows[before];
  }

  /// By the block's first thread.
  template <int pass>
  __device__ void finish(const Sums<StepOf<pass>>& totals) const {
    own().ended = !cuda::std::get<pass>(steps).finish(own().state, totals.of);
    --own().passes_left;
  }

  /// `product` is this thread's part of its first row.
  template <int pass>
  [[nodiscard]] __device__ Sums<StepOf<pass>> run_rows(const HeldRows<T>& held, Bundle<T, 1> product) const {
    const StepOf<pass>& step = cuda::std::get<pass>(steps);
    Sums<StepOf<pass>> sums{};
    const bool multiplies = matrices[pass].groups > 0;
    for (std::uint32_t turn = 0; held.has(turn); ++turn) {
      if (multiplies && turn > 0) product = held.multiply(turn, start<pass>(held, turn));
      if (multiplies) held.join(turn, product);
      if (const std::uint32_t row = held.own_row(turn); row != no_row)
        step.row(own().state, row, product.of[0], sums.of);
    }
    if (multiplies || keeps_rows(pass)) return sums;
    for (std::int64_t row = this_thread(); row < rows[pass]; row += gridDim.x * blockDim.x) {
      step.row(own().state, static_cast<std::uint32_t>(row), T{}, sums.of);
    }
    return sums;
  }

  /// Starts the loads of a turn, which need no state.
  template <int pass>
  __device__ Bundle<T, held_depth> start(const HeldRows<T>& held, std::uint32_t turn) const {
    if (!held.has(turn)) return {};
    if (const std::uint32_t row = held.own_row(turn); row != no_row)
      prefetch(cuda::std::get<pass>(steps), row);
    return matrices[pass].groups > 0 ? held.gather(turn, x[pass]) : Bundle<T, held_depth>{};
  }

  template <int pass>
  [[nodiscard]] __device__ bool run_from(std::uint32_t round) const {
    if constexpr (pass + 1 < count) {
      if (round % count != pass) return run_from<pass + 1>(round);
    }
    constexpr int before = (pass + count - 1) % count;
    const HeldRows<T> held(matrices[keeps_rows(pass) ? before : pass]);
    const bool collects = round > 0 && gridDim.x > 1;
    Sums<StepOf<before>> totals{};
    if (keeps_rows(pass)) start<pass>(held, 0);  // Its own rows are whole already.
    if (collects) {
      totals = exchange.template collect<Sums<StepOf<before>>>(round - 1, !keeps_rows(pass));
      join_block(totals);
    }
    const auto gathered = keeps_rows(pass) ? Bundle<T, held_depth>{} : start<pass>(held, 0);
    if (collects && threadIdx.x == 0) finish<before>(totals);
    const Bundle<T, 1> product =
        matrices[pass].groups > 0 && held.has(0) ? held.multiply(0, gathered) : Bundle<T, 1>{};
    __syncthreads();
    if (own().ended || own().passes_left == 0) {
      if (this_thread() == 0) *control = own();
      return false;
    }
    Sums<StepOf<pass>> sums = run_rows<pass>(held, product);
    __syncwarp();
    join_block(sums);
    __syncthreads();  // The next join takes the same shared memory.
    if (threadIdx.x == 0 && gridDim.x == 1) finish<pass>(sums);
    if (threadIdx.x == 0 && gridDim.x > 1) exchange.post(round, sums, !keeps_rows((pass + 1) % count));
    return true;
  }
};

}  // namespace warpfit::on_gpu
