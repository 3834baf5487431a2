#include "model/interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/arithmetic.hpp"

namespace warpfit {
namespace {

struct Bound {
  const char* name;
  double us;
};

using Bounds = std::array<Bound, 5>;

double resident_blocks(const Profile& profile, const Work& work) {
  const int warps = std::min(profile.warps_per_multiprocessor,
                             profile.registers_per_multiprocessor / (work.registers * warp_size));
  return std::max(1, warps / work.warps_per_block);
}

/// The share of accesses to an array of this size that miss the last cache, if they fall at random.
double miss_share(const Profile& profile, double bytes) {
  return bytes > profile.cache_bytes ? 1 - profile.cache_bytes / bytes : 0;
}

/// What each resource alone would take, if the busiest multiprocessor runs `blocks` blocks.
Bounds bounds(const Profile& profile, const Work& work, double blocks) {
  const double share = blocks / work.blocks;
  // A stream that is read in order evicts itself: by twice the cache's size nothing of it stays.
  const double from_memory = std::min(1.0, 2 * miss_share(profile, work.bytes));
  const double latency_us = std::lerp(profile.cache_latency_us, profile.memory_latency_us, from_memory);
  const double waves = std::max(1.0, blocks / resident_blocks(profile, work));
  const double missed_gathers = work.gathers * miss_share(profile, work.gathered_bytes);
  return {{
      {"memory bandwidth", from_memory * work.bytes / profile.memory_bytes_per_us +
                               missed_gathers / profile.memory_gathers_per_us},
      {"cache traffic",
       share * (work.bytes / profile.cache_bytes_per_us + work.gathers / profile.cache_gathers_per_us)},
      {"instructions", share * work.instructions / profile.instructions_per_us},
      {"latency", latency_us * ((waves - 1) * work.chain + std::max(work.chain, work.longest_chain))},
      {"starting blocks", blocks / profile.blocks_per_us},
  }};
}

double barrier_us(const Profile& profile, const Work& work) {
  switch (work.barrier) {
    case Barrier::grid:
      return profile.grid_barrier_us;
    case Barrier::cluster:
      return profile.cluster_barrier_us;
    case Barrier::block:
      return profile.block_barrier_us;
    case Barrier::launch:
      break;
  }
  return (work.open_ended ? profile.host_wait_us : profile.launch_us) +
         (work.blocks > 1 ? profile.wake_us : 0);
}

}  // namespace

Prediction predict(const Profile& profile, const Work& work) {
  const double start_us = barrier_us(profile, work);
  if (work.blocks == 0) return {start_us, start_us, "the launch"};
  const double even = std::max(1.0, work.blocks / profile.multiprocessors);
  const Bound worst = std::ranges::max(bounds(profile, work, even), {}, &Bound::us);
  double squares = 0;
  for (const Bound& bound : bounds(profile, work, std::ceil(even))) squares += bound.us * bound.us;
  const bool launches_once = work.barrier != Barrier::launch;
  const double once_us = launches_once ? profile.launch_us : 0;
  const char* start = launches_once ? "barriers" : "the launch";
  return {(once_us + work.rounds * (start_us + worst.us)) / profile.doubt,
          (once_us + work.rounds * (start_us + std::sqrt(squares))) * profile.doubt,
          start_us > worst.us ? start : worst.name};
}

double streaming_us(const Profile& profile, double bytes, int steps) {
  return bytes / profile.memory_bytes_per_us + steps * profile.host_wait_us;
}

}  // namespace warpfit
