// Launching a product so that it overlaps the kernel before it, on cards that can (programmatic dependent
// launch). A kernel may read its plan at once. It must call `await_earlier_kernels` before it touches
// anything that they could write: x, y, alpha, beta, scratch, and values that can be updated.
#pragma once

#include <cuda_runtime.h>

#include "core/gpu.hpp"
#include "core/overlap.cuh"
#include "spmv/join.cuh"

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

/// Where one piece of a warp's work leaves its rows: in y. Loops specialize it to run their steps instead.
/// A kernel numbers its pieces from 0.
template <class K>
struct Output {
  __device__ Output(const Operands<K>& operands, std::uint32_t /*piece*/) : operands(operands) {}

  /// A hint that the warp will put this row. It may come before `await_earlier_kernels`.
  __device__ void expect(std::uint32_t /*row*/) const {}

  /// As `join_parts`. Which warp gets the row's total varies from run to run.
  __device__ bool join(typename K::Sum& sum, const Part& part, void* scratch) const {
    return join_parts(sum, part, scratch);
  }

  __device__ void put(std::uint32_t row, const typename K::Sum& sum) const { operands.store(row, sum); }

  /// The whole warp calls it last.
  __device__ void close() const {}

  const Operands<K>& operands;
};

template <class K>
Operands<K> operands_of(const K&, const spmv::Call& call, const ValueView& values) {
  return {call, values};
}

using gpu::LaunchShape;

template <class View, class K>
spmv::Multiply launcher(void (*function)(View, Operands<K>), const K& types, LaunchShape shape,
                        const View& view, const ValueView& values) {
  return [kernel = gpu::Kernel(reinterpret_cast<const void*>(function), shape), types, view,
          values](const spmv::Call& call) {
    Operands<K> operands = operands_of(types, call, values);
    void* arguments[]{const_cast<View*>(&view), &operands};
    kernel.launch(arguments, call.stream);
  };
}

/// A Form is a built matrix and its launch, with the types of the kernel left open:
///
///   static constexpr bool coded;                  false if it takes plain values only
///   ValueView values;
///   spmv::Multiply operator()(K types) const;
///   std::int64_t pieces() const;                  of its `Output`
template <class Form>
void set_kernel(spmv::Layout& layout, const Form& form) {
  set_multiply<Form::coded>(layout, form.values, form);
  layout.form = form;
}

}  // namespace warpfit::on_gpu
