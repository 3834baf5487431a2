#pragma once

#include "kernel/scalar/split.hpp"
#include "kernel/scalar/trace.hpp"

namespace warpfit::scalar {

/// Only kinds that were measured to help, and only where enough instructions are at stake.
std::vector<ScalarAdvice> advise(const ptx::Program& program, const ptx::Flow& flow, const Code& code,
                                 const Split& split, const Trace& trace);

}  // namespace warpfit::scalar
