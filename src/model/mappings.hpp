// How blocks fall on multiprocessors, and what a round then takes (after Duemmler and Egerland, 2015).
#pragma once

#include <array>
#include <string_view>

#include "model/profile.hpp"

namespace warpfit {

/// What the busiest multiprocessor gets.
struct Mapping {
  double share = 0;   ///< Of all active warps.
  double blocks = 0;  ///< To start, idle ones included.
  double waves = 0;   ///< How often the chain of loads is waited out.
};

/// From the best to the worst:
///   1. Perfect balance, as if blocks could be cut.
///   2. The heaviest class in whole blocks, with the lighter ones filling the gaps.
///   3. Each class dealt out in whole blocks, and the same multiprocessor has the most of each.
///   4. The same in whole waves: a last wave that is nearly empty waits as long as a full one.
std::array<Mapping, 4> mappings_of(const Profile& profile, const Work& work);

/// Blocks that a multiprocessor holds at once.
double resident_blocks(const Profile& profile, const Work& work);

/// The classes of blocks that share `busy_warps` as evenly as they can.
std::array<BlockClass, 2> light_blocks(double blocks, int warps_per_block, double busy_warps);

inline constexpr std::array<std::string_view, 5> resources{"memory bandwidth", "cache traffic",
                                                           "instructions", "latency", "starting blocks"};

struct Round {
  double barrier_us = 0;
  std::array<double, resources.size()> alone_us{};  ///< What each resource would take, were it the only one.

  /// Resources overlap, but not perfectly.
  [[nodiscard]] double us() const;
};

Round round_of(const Profile& profile, const Work& work, const Mapping& mapping);

}  // namespace warpfit
