#include "model/mappings.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace warpfit {
namespace {

std::array<BlockClass, 3> classes_of(const Work& work) {
  const auto& [one, other] = work.light_blocks;
  return {{{work.blocks - one.blocks - other.blocks, static_cast<double>(work.warps_per_block)}, one, other}};
}

/// The share of accesses to an array of this size that miss the last cache, if they fall at random.
double miss_share(const Profile& profile, double bytes) {
  return bytes > profile.cache_bytes ? 1 - profile.cache_bytes / bytes : 0;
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

double resident_blocks(const Profile& profile, const Work& work) {
  const int warps = std::min(profile.warps_per_multiprocessor,
                             profile.registers_per_multiprocessor / (work.registers * warp_size));
  int blocks = std::min(warps / work.warps_per_block, profile.blocks_per_multiprocessor);
  if (work.shared_bytes > 0) blocks = std::min(blocks, profile.shared_bytes_per_block / work.shared_bytes);
  return std::max(1, blocks);
}

std::array<BlockClass, 2> light_blocks(double blocks, int warps_per_block, double busy_warps) {
  const double fewer = std::floor(busy_warps / blocks);
  if (fewer >= warps_per_block) return {};
  const double with_more = busy_warps - fewer * blocks;
  return {{{with_more, fewer + 1}, {blocks - with_more, fewer}}};
}

std::array<Mapping, 4> mappings_of(const Profile& profile, const Work& work) {
  const double multiprocessors = profile.multiprocessors;
  double warps = 0;
  double busy_blocks = 0;
  double dealt_warps = 0;
  double dealt_blocks = 0;
  BlockClass heaviest;
  for (const BlockClass& each : classes_of(work)) {
    if (each.blocks <= 0 || each.active_warps <= 0) continue;
    const double most = std::ceil(each.blocks / multiprocessors);
    warps += each.blocks * each.active_warps;
    busy_blocks += each.blocks;
    dealt_warps += most * each.active_warps;
    dealt_blocks += most;
    if (each.active_warps > heaviest.active_warps) heaviest = {most, each.active_warps};
  }
  const double resident = resident_blocks(profile, work);
  const double started = std::max(1.0, work.blocks / multiprocessors);
  const auto mapping = [&](double its_warps, double blocks, double waves) {
    return Mapping{warps > 0 ? its_warps / warps : 0, blocks, std::max(1.0, waves)};
  };
  const double even_warps = std::max(warps / multiprocessors, heaviest.active_warps);
  const double even_blocks = busy_blocks / multiprocessors;
  // While there is a multiprocessor for each block, none gets two.
  if (busy_blocks <= multiprocessors) dealt_warps = heaviest.active_warps, dealt_blocks = 1;
  return {mapping(even_warps, started, even_blocks / resident),
          mapping(std::max(even_warps, heaviest.blocks * heaviest.active_warps), std::ceil(started),
                  std::ceil(even_blocks) / resident),
          mapping(dealt_warps, std::ceil(started), dealt_blocks / resident),
          mapping(dealt_warps, std::ceil(started), std::ceil(dealt_blocks / resident))};
}

Round round_of(const Profile& profile, const Work& work, const Mapping& mapping) {
  if (work.blocks == 0) return {barrier_us(profile, work)};
  // A stream that is read in order evicts itself: by twice the cache's size nothing of it stays.
  const double from_memory = std::min(1.0, 2 * miss_share(profile, work.bytes));
  const double latency_us = std::lerp(profile.cache_latency_us, profile.memory_latency_us, from_memory);
  const double missed_gathers = work.gathers * miss_share(profile, work.gathered_bytes);
  return {barrier_us(profile, work),
          {from_memory * work.bytes / profile.memory_bytes_per_us +
               missed_gathers / profile.memory_gathers_per_us,
           mapping.share *
               (work.bytes / profile.cache_bytes_per_us + work.gathers / profile.cache_gathers_per_us),
           mapping.share * work.instructions / profile.instructions_per_us,
           latency_us * ((mapping.waves - 1) * work.chain + std::max(work.chain, work.longest_chain)),
           mapping.blocks / profile.blocks_per_us}};
}

// The root of the sum of cubes: two equal resources take 1.26 times one of them.
double Round::us() const {
  double cubes = 0;
  for (const double each : alone_us) cubes += each * each * each;
  return barrier_us + std::cbrt(cubes);
}

}  // namespace warpfit
