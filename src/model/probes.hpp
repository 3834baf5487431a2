// Calibration: each figure of a profile is the time of one small loop that nothing else limits.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "model/profile_record.hpp"
#include "model/stopwatch.hpp"

namespace warpfit {

/// Times the probes of one device, and notes those whose samples disagree.
class Prober {
 public:
  /// `stalls` tells whether the device is in a state in which any time would be wrong. A probe before or
  /// after which it is, is tried again. If that keeps happening, the probe throws an Error.
  explicit Prober(std::function<bool()> stalls = [] { return false; }) : stalls_(std::move(stalls)) {}

  /// The time of one count.
  double us(const std::string& figure, const Repeated& run);

  /// The same from fewer samples, for a sweep.
  double quick_us(const Repeated& run);

  /// Their names, with commas between.
  [[nodiscard]] const std::string& unsteady() const { return unsteady_; }

 private:
  Timing time(const Repeated& run, const Patience& patience);

  std::function<bool()> stalls_;
  int retries_ = 0;
  std::string unsteady_;
};

/// The size of array at which a probe's rate falls to `threshold`. Sizes grow from `least` to `most` by the
/// factor `step`, and the two on either side are interpolated.
double size_at_rate(double threshold, double least, double most, double step,
                    const std::function<double(double bytes)>& rate_at);

/// Throws unless a device that was kept busy gave this process nearly all of its time.
void require_idle(const std::string& device, double share, const std::string& advice);

/// The bytes that stand for memory: a power of two, and far more than any cache holds. Throws a LimitError if
/// so much is not `available`.
std::size_t probe_bytes(double available);

/// Of the calling thread's GPU.
ProfileRecord probe_gpu();

/// Of the CPU, with the threads that OpenMP offers the caller.
ProfileRecord probe_cpu();

}  // namespace warpfit
