#pragma once

#include "core/side.hpp"

namespace warpfit::on_gpu {

/// The sum of the values of this lane and all below it.
__device__ inline std::uint32_t sum_through_lane(std::uint32_t value) {
  for (int distance = 1; distance < warp_size; distance *= 2) {
    const std::uint32_t below = __shfl_up_sync(all_lanes, value, distance);
    if (this_lane() >= distance) value += below;
  }
  return value;
}

}  // namespace warpfit::on_gpu
