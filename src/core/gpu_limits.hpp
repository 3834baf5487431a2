// Making a GPU pass for a smaller one, for tests and sanitizers.
#pragma once

#include <string_view>

#include "core/gpu.hpp"

namespace warpfit::gpu {

/// `limits` is as in "major=8,multiprocessors=8,shared_kb=99". They only ever lower the card's own. Its name
/// says so, which keeps it apart from what was measured on the whole card.
Attributes limited(Attributes card, std::string_view limits);

}  // namespace warpfit::gpu
