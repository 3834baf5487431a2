#pragma once

#include "kernel/advise/shapes.hpp"
#include "warpfit/scalar.hpp"

namespace warpfit::scalar {

/// `study_scalar`, for a kernel that is compiled already, on a card like that one.
ScalarStudy study(const kernel::Subject& subject, const kernel::Shape& compiled,
                  const std::vector<Architecture>& architectures, const Profile& card);

}  // namespace warpfit::scalar
