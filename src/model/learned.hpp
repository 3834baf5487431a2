// The learned model. For each operation, one sum of trees corrects the analytic time, and another says how
// far off it was on families that it had not seen. tools/train_planner.py makes both.
#pragma once

#include <span>

#include "model/profile.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit {

/// Corrects and widens the analytic predictions for a GPU. If the trees do not know one of the candidates,
/// all are only widened, since a corrected time cannot be ranked against a plain one.
void correct(const Profile& profile, std::span<const Feature> features,
             std::span<PricedCandidate> candidates);

}  // namespace warpfit
