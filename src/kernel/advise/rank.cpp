// One sum of trees ranks the shapes of a case, and another corrects the interval model's time. tools/train.py
// makes both, and scores them as they are combined here.
#include <algorithm>
#include <cmath>

#include "kernel/advise/estimate.hpp"
#include "model/trees.hpp"

namespace warpfit::kernel {
namespace {

#include "kernel/advise/learned/interval.inc"

constexpr std::string_view ranker_text =
#include "kernel/advise/learned/ranker.trees"
    ;
constexpr std::string_view correction_text =
#include "kernel/advise/learned/correction.trees"
    ;

}  // namespace

void rank(std::vector<Estimate>& estimates, const Profile& profile) {
  static const Trees ranker(ranker_text);
  static const Trees correction(correction_text);
  std::vector<const Estimate*> best;
  for (Estimate& estimate : estimates) {
    estimate.loss = knee * std::expm1(ranker(estimate.features));
    best.push_back(&estimate);
  }
  std::ranges::stable_sort(best, {}, &Estimate::loss);
  best.resize(std::min(best.size(), leaders));
  double level = 0;
  for (const Estimate* leader : best) {
    level += (std::log(leader->load.prediction.middle_us()) + correction(leader->features) - leader->loss) /
             static_cast<double>(best.size());
  }
  // The trees know only Hopper, which alone has clusters.
  const double width = profile.cluster_blocks > 1 ? half_width : std::sqrt(half_width);
  for (Estimate& estimate : estimates) {
    const double time_us = std::exp(level + estimate.loss);
    estimate.prediction = {time_us * (1 - width), time_us * (1 + width), estimate.load.prediction.limit};
  }
}

}  // namespace warpfit::kernel
