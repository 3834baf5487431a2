// From a shape's activity to its time: the library's interval model, corrected and ranked by learned trees.
#pragma once

#include <vector>

#include "kernel/advise/activity.hpp"
#include "model/interval.hpp"

namespace warpfit::kernel {

/// How a launch fills the device, and what each resource alone would take.
struct Load {
  double resident_blocks = 0;  ///< The most on one multiprocessor.
  double occupancy = 0;
  double waves = 0;

  double issue_us = 0;
  double l1_us = 0;
  double shared_us = 0;
  double l2_us = 0;
  double memory_us = 0;
  double latency_us = 0;
  double starting_us = 0;
  Prediction prediction;
};

struct Estimate {
  Shape shape;
  Activity activity;
  Load load;
  std::vector<Feature> features;  ///< What the trees see.
  double loss = 0;                ///< The logarithm of its time over the best shape's, as ranked.
  Prediction prediction;
};

struct Survey {
  std::vector<Estimate> estimates;  ///< The first is the shape in use.
  std::vector<std::string> notes;
};

/// Samples every candidate shape, and fills in all but the last two fields. A fault with the shape in use is
/// thrown; any other shape that faults is left out.
Survey survey(const Subject& subject, Shapes shapes, const Profile& profile);

/// Fills in those two.
void rank(std::vector<Estimate>& estimates, const Profile& profile);

}  // namespace warpfit::kernel
