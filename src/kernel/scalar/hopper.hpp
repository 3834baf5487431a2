// The multiprocessor of a Hopper card, and how its time stands for a whole launch's.
#pragma once

#include "kernel/advise/shapes.hpp"
#include "kernel/scalar/multiprocessor.hpp"

namespace warpfit::scalar {

/// Of the busiest multiprocessor.
std::int64_t blocks_on_one(const kernel::Shape& shape, const Profile& card);

Simulation simulate_launch(const kernel::Shape& shape, const Profile& card, const Architecture& architecture,
                           int resident_blocks, const Code& code, const std::vector<bool>& is_scalar,
                           const Trace& trace);

}  // namespace warpfit::scalar
