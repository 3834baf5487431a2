#pragma once

#include <functional>
#include <span>
#include <vector>

#include "kernel/advise/shapes.hpp"
#include "model/profile.hpp"
#include "warpfit/advise.hpp"

namespace warpfit::kernel {

/// For each shape that is tried.
struct Trials {
  std::vector<bool> agrees;  ///< With the first, which is the one in use.
  std::vector<double> times_us;
};

using RunTrials = std::function<Trials(std::span<const Shape>)>;

/// `warpfit::advise`, for a given card, toolchain and means of timing.
Advice advise(const Subject& subject, const Profile& profile, int trials = 0,
              const RunTrials& run_trials = {});

/// Launches the kernel once with each of these blocks, for a profiler to watch.
void launch_once(const Subject& subject, const std::vector<Dim3>& blocks);

/// For the calling thread's GPU.
Toolchain gpu_toolchain();

}  // namespace warpfit::kernel
