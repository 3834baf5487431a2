// A GPU's time for a short run as the model predicts it: without the host's launches.
#pragma once

#include <algorithm>

#include "model/stopwatch.hpp"

namespace warpfit {

/// Of one call of `queue`, replayed back to back from a graph that is about a sample long.
inline double replayed_us(Stream stream, double predicted_us, const Patience& patience,
                          const std::function<void()>& queue) {
  const int copies = static_cast<int>(std::clamp(patience.sample_us / predicted_us, 1.0, 200.0));
  return time_each(replayed(stream, copies, queue), patience).us / copies;
}

}  // namespace warpfit
