// Asking for what a row's step will read while its product is still on its way.
#pragma once

#include "spmv/launch.cuh"

namespace warpfit::on_gpu {

/// A barrier empties the multiprocessor's cache, so a step's loads would each wait for the L2 cache after the
/// product.
struct PrefetchToL1 {
  template <class T>
  __device__ void operator()(const T* vector) const {
    if (vector != nullptr)
      asm volatile("prefetch.global.L1 [%0];" ::"l"(__cvta_generic_to_global(vector + row)));
  }

  std::uint32_t row;
};

struct PrefetchToL2 {
  template <class T>
  __device__ void operator()(const T* vector) const {
    if (vector != nullptr) prefetch_line(vector + row);
  }

  std::uint32_t row;
};

template <class Step, class Touch>
__device__ void touch_reads(const Step& step, Touch touch) {
  if constexpr (requires { step.reads(touch); }) step.reads(touch);
}

}  // namespace warpfit::on_gpu
