// A barrier that carries a sum from each block to all. Each word travels beside the number of its round, so
// that a block needs one trip to the L2 cache where a barrier and then a load would take three.
#pragma once

#include <cuda/atomic>

#include "spmv/join.cuh"

namespace warpfit::on_gpu {

/// Its memory starts as zeros. Rounds take two sets of words in turn, since no block gets two rounds ahead.
template <int most_doubles>
struct Exchange {
  static constexpr std::size_t bytes(std::size_t blocks) {
    return 2 * most_words * blocks * sizeof(std::uint64_t);
  }

  /// By one thread, after the block has met. With `fenced`, all that the block wrote goes ahead.
  template <class Sum>
  __device__ void post(std::uint32_t round, const Sum& sum, bool fenced) const {
    if (fenced) cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_device);
    map_words(sum, [&](std::uint32_t part, int i) {
      word(round, i, blockIdx.x).store(std::uint64_t{round + 1} << 32 | part, cuda::memory_order_relaxed);
      return part;
    });
  }

  /// Each thread waits for some blocks, and returns their sum. The block must then meet.
  template <class Sum>
  [[nodiscard]] __device__ Sum collect(std::uint32_t round, bool fenced) const {
    Sum total{};
    for (unsigned block = threadIdx.x; block < gridDim.x; block += blockDim.x) {
      Sum sum{};
      for (bool whole = false; !whole;) {
        whole = true;
        sum = map_words(sum, [&](std::uint32_t, int i) {
          const bool acquires = fenced && i == sizeof(Sum) / 4 - 1;
          const std::uint64_t seen = acquires ? word(round, i, block).load(cuda::memory_order_acquire)
                                              : word(round, i, block).load(cuda::memory_order_relaxed);
          whole &= seen >> 32 == round + 1;
          return static_cast<std::uint32_t>(seen);
        });
      }
      total.add(sum);
    }
    __syncwarp();
    return total;
  }

  std::uint64_t* words;

 private:
  static constexpr std::size_t most_words = std::size_t{2} * most_doubles;

  [[nodiscard]] __device__ auto word(std::uint32_t round, int i, unsigned block) const {
    return cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>(
        words[(round % 2 * most_words + i) * gridDim.x + block]);
  }
};

}  // namespace warpfit::on_gpu
