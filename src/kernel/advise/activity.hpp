// What a launch does, estimated from a few of its blocks.
#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "kernel/advise/shapes.hpp"

namespace warpfit::kernel {

/// Of whole warps. A sector is 32 bytes, a line 128 and a page 2048.
enum class Count : std::uint8_t {
  executed,     ///< PTX instructions.
  issued,       ///< About what they compile to.
  busy_lanes,   ///< The same, times the lanes that are active.
  slow_cycles,  ///< In the narrow pipes: f64, conversions and special functions.
  loads,        ///< Requests to global memory.
  load_sectors,
  stores,  ///< With atomics.
  store_sectors,
  needed_sectors,  ///< If every request were packed.
  lines,           ///< Touched by each request.
  cache_passes,    ///< Through the banks of L1.
  warp_sectors,    ///< Loaded, and new to the warp.
  block_sectors,   ///< Loaded, and new to the block.
  block_stored,    ///< Sectors stored, and new to the block.
  block_lines,
  block_pages,
  atomic_lanes,
  atomic_lines,
  shared_requests,
  shared_passes,
  shared_needed,  ///< If no banks clashed.
  barriers,
  count,
};

struct Tally {
  std::array<double, static_cast<int>(Count::count)> counts{};

  double& operator[](Count count) { return counts[static_cast<int>(count)]; }
  double operator[](Count count) const { return counts[static_cast<int>(count)]; }

  /// Of two counts. 0 if there are none of the second.
  [[nodiscard]] double ratio(Count of, Count to) const {
    return (*this)[to] > 0 ? (*this)[of] / (*this)[to] : 0;
  }
};

/// The longest chain of dependent instructions in a warp, as if it had a multiprocessor to itself.
struct Path {
  double cycles = 0;  ///< With every load a hit.
  double misses = 0;  ///< Loads on it that are new to the warp.
};

struct Activity {
  Tally total;  ///< Of the whole launch.
  std::map<ptx::Place, Tally> lines;
  Path warp;   ///< The mean.
  Path block;  ///< The mean of each block's slowest warp.
  Path longest;
  double touched_bytes = 0;  ///< Counted once.
  double written_bytes = 0;
  std::int64_t interpreted = 0;  ///< Warp instructions that the estimate took.
};

/// Throws ptx::Fault and ptx::TooLong.
Activity sample(const Shape& shape, const std::vector<ptx::Contents>& regions);

}  // namespace warpfit::kernel
