// A pass as a launch of its own, after its product. The last block to end adds up the others' sums, in their
// order.
#pragma once

#include "core/overlap.cuh"
#include "spmv/padded/join.cuh"

namespace warpfit::on_gpu {

/// What the host and the kernels of a loop share.
template <class State>
struct Control {
  State state;
  std::uint32_t passes_left;
  std::uint32_t arrived = 0;
  bool ended = false;
};

template <class Step>
using Sums = Bundle<double, Step::sums>;

/// The block's first thread gets the total. A block is a power of two of warps.
template <class Sum>
__device__ void join_block(Sum& sum) {
  join_lanes(sum);
  join_warps(sum, __ffs(static_cast<int>(blockDim.x)) - 1 - warp_bits);
}

inline constexpr int sweep_threads = 512;

template <class State, class T, class Step>
struct Sweep {
  Step step;
  std::int64_t rows;
  const T* product;
  Control<State>* control;
  Sums<Step>* partials;
};

template <class State, class T, class Step>
__global__ void __launch_bounds__(sweep_threads)
    sweep_rows(const __grid_constant__ Sweep<State, T, Step> sweep) {
  Control<State>& control = *sweep.control;
  let_next_kernel_start();
  await_earlier_kernels();
  if (control.ended || control.passes_left == 0) return;
  const State state = control.state;
  Sums<Step> sums{};
  const std::int64_t threads = std::int64_t{gridDim.x} * sweep_threads;
  // After a product it goes backwards, since the cache holds the last rows.
  for (std::int64_t i = this_thread(); i < sweep.rows; i += threads) {
    const std::int64_t row = sweep.product != nullptr ? sweep.rows - 1 - i : i;
    sweep.step.row(state, static_cast<std::uint32_t>(row),
                   sweep.product != nullptr ? sweep.product[row] : T{}, sums.of);
  }
  join_block(sums);
  bool is_last = false;
  if (threadIdx.x == 0) {
    sweep.partials[blockIdx.x] = sums;
    is_last = cuda::atomic_ref<std::uint32_t, cuda::thread_scope_device>(control.arrived)
                  .fetch_add(1, cuda::memory_order_acq_rel) == gridDim.x - 1;
  }
  if (__syncthreads_or(is_last) == 0) return;
  sums = {};
  for (unsigned block = threadIdx.x; block < gridDim.x; block += sweep_threads)
    sums.add(sweep.partials[block]);
  join_block(sums);
  if (threadIdx.x != 0) return;
  control.ended = !sweep.step.finish(control.state, sums.of);
  control.arrived = 0;
  --control.passes_left;
}

}  // namespace warpfit::on_gpu
