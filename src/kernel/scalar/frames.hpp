#pragma once

#include "kernel/ptx/program.hpp"

namespace warpfit::scalar {

/// Turns the stores and loads that pass a word to a call, or back, into moves through new registers, so that
/// values can be followed into functions such as pow. Every instruction keeps its place.
void promote_frames(ptx::Program& program);

}  // namespace warpfit::scalar
