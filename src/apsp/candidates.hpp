#pragma once

#include "apsp/method.hpp"

namespace warpfit::apsp {

/// Every candidate that takes the problem, on the back end of its profile.
Candidates offered(const Problem& problem);

}  // namespace warpfit::apsp
