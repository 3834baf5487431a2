// A pass with no product as a launch of its own. The last block to end adds up the others' sums, in their
// order.
#pragma once

#include <cuda/atomic>

#include "core/overlap.cuh"
#include "iterate/sums.cuh"

namespace warpfit::on_gpu {

/// What the host and the kernels of a loop share.
template <class State>
struct Control {
  State state;
  std::uint32_t passes_left;
  std::uint32_t arrived = 0;
  bool ended = false;

  [[nodiscard]] constexpr bool is_over() const { return ended || passes_left == 0; }

  template <class Step>
  __device__ void finish(const Step& step) {
    ended = !step.finish(state, final_totals());
    --passes_left;
  }
};

inline constexpr int sweep_threads = 512;

template <class State, class Step>
struct Sweep {
  Step step;
  std::int64_t rows;
  bool backwards;  ///< After a product, since the cache then holds the last rows.
  Control<State>* control;
  double* partials;
};

/// All the block's threads call. The last block gets the sums of all in place of its own, and returns true.
template <int Count>
__device__ bool meet_other_blocks(double (&sums)[Count], double* partials, std::uint32_t& arrived) {
  leave_block_totals(sums, partials + blockIdx.x, gridDim.x);
  __syncthreads();
  const bool is_last =
      threadIdx.x == 0 && cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device>(arrived).fetch_add(
                              1, cuda::memory_order_acq_rel) == gridDim.x - 1;
  if (__syncthreads_or(is_last) == 0) return false;
  if (is_last) arrived = 0;
  for (double& sum : sums) sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += sweep_threads) {
    for (int k = 0; k < Count; ++k) sums[k] += partials[k * gridDim.x + block];
  }
  return true;
}

template <class State, class T, class Step>
__global__ void __launch_bounds__(sweep_threads)
    sweep_rows(const __grid_constant__ Sweep<State, Step> sweep) {
  Control<State>& control = *sweep.control;
  let_next_kernel_start();
  await_earlier_kernels();
  if (control.is_over()) return;
  const State state = control.state;
  double sums[Step::sums]{};
  const std::int64_t threads = std::int64_t{gridDim.x} * sweep_threads;
  for (std::int64_t i = this_thread(); i < sweep.rows; i += threads)
    sweep.step.row(state, static_cast<std::uint32_t>(sweep.backwards ? sweep.rows - 1 - i : i), T{}, sums);
  if (gridDim.x > 1 && !meet_other_blocks(sums, sweep.partials, control.arrived)) return;
  leave_block_totals(sums, final_totals(), 1);
  __syncthreads();
  if (threadIdx.x == 0) control.finish(sweep.step);
}

}  // namespace warpfit::on_gpu
