// Timing on the host's clock, for calibration and for the planner's trials.
#pragma once

#include <cstdint>
#include <functional>

#include "warpfit/device.hpp"

namespace warpfit {

/// Does something `count` times, and returns when all of it has ended.
using Repeated = std::function<void(std::int64_t count)>;

struct Patience {
  double sample_us;  ///< A sample repeats the work until it is this long, to hide what starts and ends it.
  double total_us;   ///< No sample starts after this, once there is one.
  int samples;       ///< The most.
};

struct Timing {
  double us = 0;      ///< Of once: the lower quartile, because whatever disturbs a sample lengthens it.
  double spread = 1;  ///< The upper quartile over the lower.
};

/// The first run only warms up, unless it alone outlasts the patience.
Timing time_each(const Repeated& run, const Patience& patience);

double elapsed_us(const std::function<void()>& run);

/// Captures `copies` calls of `queue` in a CUDA graph, so that the host's launches take no time. Each count
/// of the result replays them all. `stream` is not the default one, and outlives the result.
Repeated replayed(Stream stream, int copies, const std::function<void()>& queue);

/// A stream of the current GPU that waits for no other.
using OwnStream = std::unique_ptr<CUstream_st, void (*)(Stream)>;
OwnStream own_stream();

}  // namespace warpfit
