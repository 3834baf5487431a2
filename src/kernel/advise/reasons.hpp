#pragma once

#include <vector>

#include "kernel/advise/estimate.hpp"
#include "warpfit/advise.hpp"

namespace warpfit::kernel {

/// What `after` does better than `before`, from the largest gain down.
std::vector<Reason> gains(const Estimate& before, const Estimate& after, const Profile& profile);

/// The lines that waste the most.
std::vector<Reason> faults_of(const Estimate& estimate);

}  // namespace warpfit::kernel
