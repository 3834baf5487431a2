// The best tree of a finished table, on the GPU. It repeats the sums that gave each of its cells its cost,
// which is cheaper than keeping every cell's split.
#pragma once

#include "chain/recurrence.hpp"
#include "core/side.hpp"

namespace warpfit::on_gpu {

inline constexpr int trace_threads = 1024;

/// A warp traces a part of this many items alone. Trades its serial steps against those of the whole block.
inline constexpr std::uint32_t short_part = 64;

/// The items from `first` up to `last`, and the place in the order of the step that completes them.
struct Part {
  std::uint32_t first;
  std::uint32_t last;
  std::uint32_t step;

  [[nodiscard]] __device__ std::uint32_t items() const { return last - first; }
};

/// Orders as the numbers do, if they are neither NaN nor -0.
template <class T>
__device__ auto rank_of(T number) {
  using Rank = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  constexpr Rank sign = Rank{1} << (8 * sizeof(T) - 1);
  Rank bits;
  memcpy(&bits, &number, sizeof bits);
  return !std::is_integral_v<T> && bits >= sign ? ~bits : bits ^ sign;
}

template <class T>
struct BestSplit {
  decltype(rank_of(T{})) rank;
  std::uint32_t at;

  /// Of equal sums, the first.
  [[nodiscard]] __device__ BestSplit of_warp() const {
    BestSplit best{};
    bool ties = true;
#pragma unroll
    for (int shift = 8 * sizeof(T) - 32; shift >= 0; shift -= 32) {
      const auto word = static_cast<std::uint32_t>(rank >> shift);
      const std::uint32_t least = __reduce_min_sync(all_lanes, ties ? word : UINT32_MAX);
      ties = ties && word == least;
      best.rank |= decltype(rank){least} << shift;
    }
    best.at = __reduce_min_sync(all_lanes, ties ? at : UINT32_MAX);
    return best;
  }
};

template <class T>
struct Tracer {
  const T* table;  ///< Symmetric.
  std::int64_t stride;
  Split* order;
  Part* short_parts;  ///< Room for half as many as there are items.

  /// The best of the splits that fall to this warp, when `threads` threads share them.
  template <std::uint32_t threads>
  __device__ BestSplit<T> search(Part part) const {
    constexpr int in_flight = threads == warp_size ? short_part / warp_size : 8;
    const T* from = table + part.first * stride;
    const T* to = table + part.last * stride;
    T least = chain::nothing_yet<T>;
    const std::uint32_t first = part.first + 1 + threadIdx.x % threads;
    std::uint32_t best = first < part.last ? first : UINT32_MAX;
    for (std::uint32_t k = first; k < part.last; k += in_flight * threads) {
      T sums[in_flight];
#pragma unroll
      for (int n = 0; n < in_flight; ++n) {
        sums[n] = k + n * threads < part.last ? from[k + n * threads] + to[k + n * threads] : least;
      }
#pragma unroll
      for (int n = 0; n < in_flight; ++n) {
        if (sums[n] < least) best = k + n * threads;
        least = std::min(least, sums[n]);
      }
    }
    return BestSplit<T>{rank_of(least), best}.of_warp();
  }

  /// Splits the part, and those of its parts that are longer than `longest_left`. The others go to `leave`.
  /// All threads that share it hold the same values, and the shorter of two parts goes first, so few wait.
  template <class SplitOf, class Leave>
  __device__ void walk(Part part, bool writes, std::uint32_t longest_left, SplitOf split_of,
                       Leave leave) const {
    Part waiting[32];
    for (int count = 0;;) {
      const std::uint32_t at = split_of(part);
      if (writes) order[part.step] = {part.first, at, part.last};
      const Part left{part.first, at, part.step - (part.last - at)};
      const Part right{at, part.last, part.step - 1};
      const Part shorter = left.items() < right.items() ? left : right;
      const Part longer = left.items() < right.items() ? right : left;
      if (shorter.items() > longest_left) {
        waiting[count++] = longer;
        part = shorter;
        continue;
      }
      leave(shorter);
      part = longer;
      if (longer.items() > longest_left) continue;
      leave(longer);
      if (count == 0) return;
      part = waiting[--count];
    }
  }

  /// A deep tree moves its ends a little at a time, and each step would wait for a new row from memory.
  __device__ void prefetch_rows(Part part, Part last_part) const {
    constexpr std::uint32_t ahead = 2;
    constexpr std::uint32_t line = 128 / sizeof(T);
    for (std::uint32_t k = part.first + threadIdx.x * line; k < part.last; k += trace_threads * line) {
      if (part.first != last_part.first) prefetch(table + (part.first + ahead) * stride + k);
      if (part.last != last_part.last) prefetch(table + (part.last - ahead) * stride + k);
    }
  }

  __device__ static void prefetch(const T* address) { asm volatile("prefetch.L2 [%0];" ::"l"(address)); }

  /// By the whole block. Returns the number of short parts that it leaves.
  __device__ std::uint32_t trace_long_parts(Part whole) const {
    __shared__ BestSplit<T> of_warps[2][warp_size];
    std::uint32_t count = 0;
    std::uint32_t turn = 0;
    Part last_part = whole;
    const auto split_of = [&](Part part) {
      prefetch_rows(part, last_part);
      last_part = part;
      turn ^= 1;
      const BestSplit<T> mine = search<trace_threads>(part);
      one_lane([&] { of_warps[turn][threadIdx.x / warp_size] = mine; });
      __syncthreads();
      return of_warps[turn][this_lane()].of_warp().at;
    };
    const auto leave = [&](Part part) {
      if (part.items() < 2) return;
      if (threadIdx.x == 0) short_parts[count] = part;
      ++count;
    };
    walk(whole, threadIdx.x == 0, short_part, split_of, leave);
    return count;
  }
};

/// One block, for two items or more.
template <class T>
__global__ void __launch_bounds__(trace_threads, 1) trace_kernel(Tracer<T> tracer, std::uint32_t items) {
  const std::uint32_t count = tracer.trace_long_parts({0, items, items - 2});
  __syncthreads();
  for (std::uint32_t index = threadIdx.x / warp_size; index < count; index += trace_threads / warp_size) {
    tracer.walk(
        tracer.short_parts[index], this_lane() == 0, 1,
        [&](Part part) { return tracer.template search<warp_size>(part).at; }, [](Part) {});
  }
}

}  // namespace warpfit::on_gpu
