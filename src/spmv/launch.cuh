// Launching a product so that it overlaps the kernel before it, on cards that can (programmatic dependent
// launch). A kernel may read its plan at once. It must call `await_earlier_kernels` before it touches
// anything that they could write: x, y, alpha, beta, scratch, and values that can be updated.
#pragma once

#include <cuda_runtime.h>

#include "core/gpu.hpp"
#include "core/overlap.cuh"
#include "spmv/operands.hpp"

namespace warpfit::on_gpu {

/// Loads what is read once, and marks it to leave the caches before x does.
template <class T>
__device__ T load_once(const T* address) {
  if constexpr (std::is_arithmetic_v<T>) {
    return __ldcs(address);
  } else {
    using Short = std::conditional_t<sizeof(T) == 4, unsigned, unsigned short>;
    using Word = std::conditional_t<sizeof(T) == 16, uint4, std::conditional_t<sizeof(T) == 8, uint2, Short>>;
    static_assert(sizeof(Word) == sizeof(T));
    const Word word = __ldcs(reinterpret_cast<const Word*>(address));
    T value;
    memcpy(&value, &word, sizeof value);
    return value;
  }
}

__device__ inline void prefetch_line(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// A whole warp asks the L2 cache for whole sectors of what it will `load_once`.
__device__ inline void prefetch_bytes(const std::byte* start, std::uint32_t bytes) {
#if __CUDA_ARCH__ >= 900
  std::uint64_t policy = 0;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  if (this_lane() == 0 && bytes > 0) {
    asm volatile("cp.async.bulk.prefetch.L2.global.L2::cache_hint [%0], %1, %2;" ::"l"(start), "r"(bytes),
                 "l"(policy));
  }
#else
  for (std::uint32_t at = 32 * this_lane(); at < bytes; at += 32 * warp_size) prefetch_line(start + at);
#endif
}

/// The same address, with its parts hidden. Else the compiler adds them up anew, in 64 bits, for each
/// element.
template <class T>
__device__ const T* hidden(const T* address) {
  asm("" : "+l"(address));
  return address;
}

/// A hidden address that is known to be in global memory.
template <class T>
__device__ const T* settled(const T* address) {
  address = hidden(address);
  __builtin_assume(__isGlobal(address));
  return address;
}

/// Loads do not cross it. Without it the assembler saves registers by using each load before it issues the
/// next.
__device__ inline void keep_loads_together() { asm volatile("pmevent 0;" ::: "memory"); }

using gpu::LaunchShape;

template <class View, class K>
spmv::Multiply launcher(void (*function)(View, Operands<K>), LaunchShape shape, const View& view,
                        const ValueView& values) {
  return [kernel = gpu::Kernel(reinterpret_cast<const void*>(function), shape), view,
          values](const spmv::Call& call) {
    Operands<K> operands(call, values);
    void* arguments[]{const_cast<View*>(&view), &operands};
    kernel.launch(arguments, call.stream);
  };
}

}  // namespace warpfit::on_gpu
