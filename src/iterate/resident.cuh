// A whole loop as one kernel. A pass is a round, and the matrices stay in shared memory from the first on.
//
// A row's step runs in the thread that has its product. Each block ends a round by leaving its sums, and
// starts the next by adding up those of all, so every block keeps its own copy of the state and no further
// barrier is needed.
#pragma once

#include <cuda/std/tuple>

#include "iterate/held_rows.cuh"
#include "iterate/sweep.cuh"

namespace warpfit::on_gpu {

template <class State, class... Passes>
struct Resident {
  static constexpr int most_threads = 1024;
  static constexpr int least_blocks = 1;
  static constexpr int count = sizeof...(Passes);

  __device__ bool operator()(Barrier, std::uint32_t round) const {
    if (round == 0) {
      if (threadIdx.x == 0) own() = *control;
      for (const HeldMatrix& matrix : matrices) {
        if (matrix.is_first) HeldRows<T>(matrix).load();
      }
    }
    return run_from<0>(round);
  }

  cuda::std::tuple<Passes...> passes;
  HeldMatrix matrices[count];
  Control<State>* control;
  double* partials;  ///< Two sets, taken in turn: by sum, and then by block.

 private:
  using T = std::common_type_t<typename Passes::Number...>;

  __device__ static Control<State>& own() {
    __shared__ struct alignas(Control<State>) {
      char bytes[sizeof(Control<State>)];
    } room;
    return reinterpret_cast<Control<State>&>(room);
  }

  [[nodiscard]] __device__ double* partials_of(std::uint32_t round) const {
    return partials + round % 2 * gridDim.x * most_sums;
  }

  /// Each of the first warps adds up one sum of all blocks.
  __device__ void add_up(std::uint32_t round) const {
    constexpr int at_once = 5;  // Enough for one block on each of an H100's multiprocessors.
    const double* of_blocks = partials_of(round) + this_warp() * gridDim.x;
    double sum = 0;
    for (unsigned first = this_lane(); first < gridDim.x; first += at_once * warp_size) {
      double loaded[at_once];
#pragma unroll
      for (int k = 0; k < at_once; ++k)
        loaded[k] = first + k * warp_size < gridDim.x ? of_blocks[first + k * warp_size] : 0;
      for (const double each : loaded) sum += each;
    }
    leave_warp_totals<1>({sum}, final_totals() + this_warp(), 0);
  }

  template <class Step>
  __device__ void finish(const Step& step, std::uint32_t round) const {
    if (this_warp() < Step::sums) add_up(round);
    if constexpr (Step::sums > 1) __syncthreads();
    if (threadIdx.x == 0) own().finish(step);
    __syncwarp();
  }

  template <int index>
  __device__ bool run_from(std::uint32_t round) const {
    if constexpr (index + 1 < count) {
      if (round % count != index) return run_from<index + 1>(round);
    }
    const auto& pass = cuda::std::get<index>(passes);
    const auto finish_last_pass = [&] {
      if (round > 0) finish(cuda::std::get<(index + count - 1) % count>(passes).step, round - 1);
    };
    double sums[decltype(pass.step)::sums]{};
    if (!run_rows(pass, HeldRows<T>(matrices[index]), finish_last_pass, sums)) return false;
    leave_block_totals(sums, partials_of(round) + blockIdx.x, gridDim.x);
    return true;
  }

  /// Waits for the state.
  [[nodiscard]] __device__ bool goes_on() const {
    __syncthreads();
    if (!own().is_over()) return true;
    if (this_thread() == 0) *control = own();
    return false;
  }

  template <class Step, class Finish>
  __device__ bool run_rows(const Pass<T, Step, 0>& pass, const HeldRows<T>&, Finish finish_last_pass,
                           double* sums) const {
    finish_last_pass();
    if (!goes_on()) return false;
    for (std::int64_t row = this_thread(); row < pass.rows; row += gridDim.x * blockDim.x)
      pass.step.row(own().state, static_cast<std::uint32_t>(row), T{}, sums);
    return true;
  }

  /// The first gathers need no state, so they are on their way while it is found.
  template <class Step, int Vectors, class Finish>
    requires(Vectors > 0)
  __device__ bool run_rows(const Pass<T, Step, Vectors>& pass, const HeldRows<T>& held,
                           Finish finish_last_pass, double* sums) const {
    const auto start = [&](std::uint32_t turn) { return held.template gather<Vectors>(turn, pass.x); };
    const auto gathered = held.has(0) ? start(0) : Gathered<T, Vectors>{};
    finish_last_pass();
    auto product = held.has(0) ? held.multiply(0, gathered) : HeldProduct<T, Vectors>{};
    if (!goes_on()) return false;
    for (std::uint32_t turn = 0; held.has(turn); ++turn) {
      if (turn > 0) product = held.multiply(turn, start(turn));
      if (product.row != no_row) pass.step.row(own().state, product.row, product.value(), sums);
    }
    return true;
  }
};

}  // namespace warpfit::on_gpu
