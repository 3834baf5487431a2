// Adding up a step's sums over a warp or a block, in a fixed order.
#pragma once

#include <bit>

#include "core/side.hpp"
#include "iterate/pass.hpp"

namespace warpfit::on_gpu {

__device__ inline unsigned this_warp() { return threadIdx.x / warp_size; }

template <int Count>
inline constexpr int lanes_per_sum = warp_size / std::bit_ceil(unsigned{Count});

/// Each run of `lanes_per_sum` lanes gets the total of one sum. At each exchange a lane gives half of its
/// sums away, so eight take fewer shuffles than two would take one by one.
template <int Count, int Distance = warp_size / 2>
__device__ double total_of_lanes(const double (&sums)[Count]) {
  if constexpr (Distance == 0) {
    return sums[0];
  } else if constexpr (Count == 1) {
    return total_of_lanes<1, Distance / 2>({sums[0] + __shfl_xor_sync(all_lanes, sums[0], Distance)});
  } else {
    constexpr int half = warp_size / lanes_per_sum<Count> / 2;
    const bool keeps_high = (this_lane() & Distance) != 0;
    double kept[half];
#pragma unroll
    for (int k = 0; k < half; ++k) {
      const double high = half + k < Count ? sums[(half + k) % Count] : 0;
      kept[k] =
          (keeps_high ? high : sums[k]) + __shfl_xor_sync(all_lanes, keeps_high ? sums[k] : high, Distance);
    }
    return total_of_lanes<half, Distance / 2>(kept);
  }
}

/// The whole warp calls, and writes its totals `stride` apart.
template <int Count>
__device__ void leave_warp_totals(const double (&sums)[Count], double* totals, unsigned stride) {
  __syncwarp();
  const double total = total_of_lanes(sums);
  const int k = this_lane() / lanes_per_sum<Count>;
  if (this_lane() % lanes_per_sum<Count> == 0 && k < Count) totals[k * stride] = total;
}

inline constexpr int warp_totals_stride = warp_size + 1;  ///< Keeps the sums in different banks.

__device__ inline double* warp_totals() {
  __shared__ double totals[most_sums * warp_totals_stride];
  return totals;
}

/// The same for a block, which has a warp for each sum. A barrier must come between two calls.
template <int Count>
__device__ void leave_block_totals(const double (&sums)[Count], double* totals, unsigned stride) {
  leave_warp_totals(sums, warp_totals() + this_warp(), warp_totals_stride);
  __syncthreads();
  if (this_warp() >= Count) return;
  const bool has_warp = this_lane() < blockDim.x / warp_size;
  leave_warp_totals<1>({has_warp ? warp_totals()[this_warp() * warp_totals_stride + this_lane()] : 0},
                       totals + this_warp() * stride, 0);
}

/// Where a block leaves the totals for its step's `finish`.
__device__ inline double* final_totals() {
  __shared__ double totals[most_sums];
  return totals;
}

}  // namespace warpfit::on_gpu
