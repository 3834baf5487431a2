// The best tree of a finished table, on the GPU. It repeats the sums that gave each of its cells its cost,
// which is cheaper than keeping every cell's split.
#pragma once

#include "chain/order.hpp"
#include "chain/recurrence.hpp"
#include "core/side.hpp"

namespace warpfit::on_gpu {

inline constexpr int trace_threads = 1024;

/// A warp traces a part of this many items alone. Trades its serial steps against those of the whole block.
inline constexpr std::uint32_t short_part = 256;

template <class T>
struct BestSplit {
  T sum = chain::nothing_yet<T>;
  std::uint32_t at = UINT32_MAX;

  __device__ void offer(BestSplit other) {
    if (other.sum < sum || (other.sum == sum && other.at < at)) *this = other;
  }

  [[nodiscard]] __device__ BestSplit of_warp() const {
    BestSplit best = *this;
    for (int other = 1; other < warp_size; other *= 2) {
      best.offer({__shfl_xor_sync(all_lanes, best.sum, other), __shfl_xor_sync(all_lanes, best.at, other)});
    }
    return best;
  }
};

template <class T>
struct Tracer {
  const T* table;  ///< Symmetric.
  std::int64_t stride;
  Split* order;
  std::uint32_t* short_parts;  ///< Room for the last step of each.

  /// The best of the splits that fall to this warp, when `threads` threads share them.
  __device__ BestSplit<T> search(Split ends, std::uint32_t threads) const {
    constexpr int in_flight = 8;
    const T* from = table + ends.first * stride;
    const T* to = table + ends.last * stride;
    BestSplit<T> best;
    for (std::uint32_t k = ends.first + 1 + threadIdx.x % threads; k < ends.last; k += in_flight * threads) {
      BestSplit<T> splits[in_flight];
#pragma unroll
      for (int n = 0; n < in_flight; ++n) {
        const std::uint32_t at = std::min(k + n * threads, ends.last - 1);
        splits[n] = {from[at] + to[at], at};
      }
#pragma unroll
      for (const BestSplit<T>& split : splits) best.offer(split);
    }
    return best.of_warp();
  }

  /// By the whole block. Returns the number of short parts that it leaves.
  __device__ std::uint32_t trace_long_parts(std::uint32_t items) const {
    __shared__ T sums[warp_size];
    __shared__ std::uint32_t places[warp_size];
    std::uint32_t count = 0;
    for (std::uint32_t steps = items - 1; steps > 0;) {
      const Split ends = order[steps - 1];
      if (ends.last - ends.first <= short_part) {
        if (threadIdx.x == 0) short_parts[count] = steps - 1;
        ++count;
        steps -= ends.last - ends.first - 1;
        continue;
      }
      const BestSplit<T> mine = search(ends, trace_threads);
      one_lane([&] {
        sums[threadIdx.x / warp_size] = mine.sum;
        places[threadIdx.x / warp_size] = mine.at;
      });
      __syncthreads();
      --steps;
      if (threadIdx.x < warp_size) {
        const std::uint32_t at = BestSplit<T>{sums[threadIdx.x], places[threadIdx.x]}.of_warp().at;
        one_lane([&] { chain::record_split(order, steps, {ends.first, at, ends.last}); });
      }
      __syncthreads();
    }
    return count;
  }

  /// By one warp.
  __device__ void trace_short_part(std::uint32_t step) const {
    for (std::uint32_t steps = order[step].last - order[step].first - 1; steps > 0; --steps, --step) {
      const Split ends = order[step];
      const std::uint32_t at = search(ends, warp_size).at;
      __syncwarp();
      one_lane([&] { chain::record_split(order, step, {ends.first, at, ends.last}); });
      __syncwarp();
    }
  }
};

/// One block, for two items or more.
template <class T>
__global__ void __launch_bounds__(trace_threads) trace_kernel(Tracer<T> tracer, std::uint32_t items) {
  if (threadIdx.x == 0) tracer.order[items - 2] = {0, 0, items};
  __syncthreads();
  const std::uint32_t count = tracer.trace_long_parts(items);
  __syncthreads();
  for (std::uint32_t part = threadIdx.x / warp_size; part < count; part += trace_threads / warp_size) {
    tracer.trace_short_part(tracer.short_parts[part]);
  }
}

}  // namespace warpfit::on_gpu
