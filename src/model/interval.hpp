// The cost model: it turns a description of one launch into an interval of time.
#pragma once

#include "model/profile.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit {

/// The analytic model: the blocks are mapped to multiprocessors in four ways, and the four times span the
/// interval. It is widened by the range of rounds and by the profile's doubt.
Prediction predict(const Profile& profile, const Work& work);

/// The time to stream `bytes` through memory in `steps` launches that the host waits for.
double streaming_us(const Profile& profile, double bytes, int steps);

}  // namespace warpfit
