#include "core/shares.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>

#include "core/quota.hpp"

namespace warpfit::on_cpu {

void Pace::note(double now, double taken, double alone) {
  constexpr double least_stall = 300e-6;  // A smaller loss comes of uneven shares.
  constexpr double rest_per_loss = 16;    // Trying again then costs little.
  constexpr double longest_rest = 1;
  const double loss = taken - alone;
  if (loss > 0 && loss < least_stall) return;
  credit_ = std::min(most_credit, credit_ - loss);
  if (credit_ >= 0) return;
  alone_until_ = now + std::min(longest_rest, rest_per_loss * loss);
  credit_ = 0;
}

Pace& Pace::of_this_thread() {
  thread_local Pace pace;
  return pace;
}

void keep_threads_within_quota() {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return;
  double quota = 0;
  double period = 0;
  if (!(std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period)) {
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_quota_us") >> quota;
    std::ifstream("/sys/fs/cgroup/cpu/cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0 && quota / period < omp_get_max_threads())
    omp_set_num_threads(static_cast<int>(std::ceil(quota / period)));
}

}  // namespace warpfit::on_cpu
