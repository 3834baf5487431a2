#pragma once

#include <chrono>
#include <ctime>
#include <future>
#include <utility>

#include "warpfit/device.hpp"

namespace warpfit::cli {

/// Summed over all threads.
inline double process_cpu_us() { return static_cast<double>(std::clock()) * (1e6 / CLOCKS_PER_SEC); }

class Stopwatch {
 public:
  /// The time since the start or the last lap.
  double lap_us() {
    const auto previous = std::exchange(start_, std::chrono::steady_clock::now());
    return std::chrono::duration<double, std::micro>(start_ - previous).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Starts when an input starts to be read.
struct ReadClock {
  double cpu_start_us = process_cpu_us();
  Stopwatch stopwatch;
};

/// CUDA takes longer to start than most files take to read, so it starts meanwhile if it is sure to be
/// needed.
class CudaStart {
 public:
  explicit CudaStart(Backend backend) {
    if (backend == Backend::cuda) started_ = std::async(std::launch::async, has_gpu);
  }

  void wait() const {
    if (started_.valid()) started_.wait();
  }

 private:
  std::future<bool> started_;
};

/// The mean time of runs made back to back. The batches before the last are its warm-up. A long first run on
/// the CPU, which took `first_us`, is not repeated.
template <class Run>
double measure_us(Backend backend, double first_us, const Run& run) {
  constexpr double long_us = 3000;  // A shorter one measures little but cold caches.
  if (backend == Backend::cpu && first_us > long_us) return first_us;
  const double batch_us =
      backend == Backend::cuda ? 1500 : 100;  // Enough to hide a wait, too short to notice.
  for (int runs = 1;; runs *= 2) {
    Stopwatch stopwatch;
    for (int i = 0; i < runs; ++i) run();
    if (backend == Backend::cuda) synchronize();
    if (const double elapsed_us = stopwatch.lap_us(); elapsed_us >= batch_us) return elapsed_us / runs;
  }
}

}  // namespace warpfit::cli
