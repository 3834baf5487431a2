#include "model/probes.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <thread>

#include "core/host_memory.hpp"
#include "warpfit/error.hpp"

namespace warpfit {

Timing Prober::time(const Repeated& run, const Patience& patience) {
  constexpr int most_retries = 8;
  for (; retries_ <= most_retries; ++retries_) {
    if (!stalls_()) {
      const Timing timing = time_each(run, patience);
      if (!stalls_()) return timing;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(150));  // Threads that sleep wake on idle cores.
  }
  throw Error(
      "the CPU is too busy to calibrate: its threads keep waiting for one that has no core. Try again when "
      "it is idle, or lower OMP_NUM_THREADS");
}

double Prober::quick_us(const Repeated& run) {
  return time(run, {.sample_us = 3e3, .total_us = 40e3, .samples = 7}).us;
}

double Prober::us(const std::string& figure, const Repeated& run) {
  constexpr double steady_spread = 1.5;
  const Timing timing = time(run, {.sample_us = 6e3, .total_us = 150e3, .samples = 21});
  if (timing.spread > steady_spread) unsteady_ += (unsteady_.empty() ? "" : ", ") + figure;
  return timing.us;
}

double size_at_rate(double threshold, double least, double most, double step,
                    const std::function<double(double bytes)>& rate_at) {
  double bytes = least;
  double rate = std::max(threshold, rate_at(bytes));
  while (bytes * step <= most) {
    const double next = rate_at(bytes * step);
    if (next < threshold) return bytes * std::pow(step, (rate - threshold) / (rate - next));
    bytes *= step;
    rate = next;
  }
  return bytes;
}

void require_idle(const std::string& device, double share, const std::string& advice) {
  constexpr double least_share = 0.85;
  if (share >= least_share) return;
  throw Error("the " + device + " is too busy to calibrate: warpfit got only " +
              std::to_string(std::lround(100 * share)) + "% of its time. Try again when it is idle" + advice);
}

std::size_t probe_bytes(double available) {
  constexpr double least = 256 << 20;
  constexpr double most = 1 << 30;
  if (available < 2 * least) {
    throw LimitError("calibration needs " + format_bytes(2 * least) + " of memory, and there is " +
                     format_bytes(available));
  }
  return std::bit_floor(static_cast<std::size_t>(std::min(most, available / 2)));
}

#ifndef WARPFIT_HAS_CUDA
ProfileRecord probe_gpu() { throw DeviceError(why_no_gpu()); }
#endif

}  // namespace warpfit
