// What a candidate tells the model about itself.
#pragma once

#include <array>
#include <cstdint>

namespace warpfit {

/// What separates one round of work from the next.
enum class Barrier : std::uint8_t { launch, grid, cluster, block };

/// Blocks that have the same number of warps with something to do.
struct BlockClass {
  double blocks = 0;
  double active_warps = 0;
};

/// Totals are over one round. On a CPU a thread is a block of one warp.
struct Work {
  double rounds = 1;  ///< Of one run, all alike.
  Barrier barrier = Barrier::launch;
  bool open_ended = false;  ///< Only the device knows which round is the last.

  double blocks = 1;
  int warps_per_block = 1;
  int registers = 32;  ///< Of each thread.

  double bytes = 0;           ///< All that it touches, counted once.
  double gathers = 0;         ///< Scattered sectors that miss a multiprocessor's own cache.
  double gathered_bytes = 0;  ///< The span that those fall in.
  double instructions = 0;    ///< Of whole warps.

  double chain = 0;          ///< Loads that wait for each other, in an average warp.
  double longest_chain = 0;  ///< The same in the slowest warp.

  int shared_bytes = 0;                         ///< Of each block.
  std::array<BlockClass, 2> light_blocks = {};  ///< Those of the blocks in which some warps are idle.

  double fewest_rounds = 0;  ///< With `most_rounds`, the range where `rounds` is only a guess. Otherwise 0.
  double most_rounds = 0;
  double other_us = 0;  ///< What a run spends outside these rounds: in other kernels, copies or on the host.
};

}  // namespace warpfit
