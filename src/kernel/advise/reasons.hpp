#pragma once

#include <vector>

#include "kernel/advise/estimate.hpp"
#include "warpfit/advise.hpp"

namespace warpfit::kernel {

struct Gain {
  double size = 0;
  Reason reason;
};

/// Those of more than `least`.
std::vector<Reason> largest_first(std::vector<Gain> gains, double least);

/// "4 sectors a request, not 32".
std::string change(double before, double after, const std::string& unit);

/// What `after` does better than `before`, from the largest gain down.
std::vector<Reason> gains(const Estimate& before, const Estimate& after, const Profile& profile);

/// The lines that waste the most.
std::vector<Reason> faults_of(const Estimate& estimate);

}  // namespace warpfit::kernel
