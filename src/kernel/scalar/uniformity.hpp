// Proves instructions uniform or affine, for every input. Each warp of the block is analysed with its own
// thread indices, and the worst mark counts.
#pragma once

#include <optional>
#include <vector>

#include "kernel/ptx/interpreter.hpp"
#include "kernel/scalar/liveness.hpp"

namespace warpfit::scalar {

/// Of the guard, the sources and the results, over the lanes that run an instruction together. `affine` is a
/// base plus the lane times a stride, in the low 32 bits.
enum class Mark : std::uint8_t { uniform, affine, varying };

struct Marks {
  std::vector<Mark> instructions;
  std::vector<Mark> registers;  ///< The worst of all its reads and writes.
};

/// With no block, it proves only what holds for every shape, as a compiler must.
Marks mark(const ptx::Program& program, const ptx::Flow& flow, const Liveness& liveness,
           const std::optional<Dim3>& block, int warp_size = 32);

/// What the mark `uniform` promises, of one execution.
bool is_uniform(const ptx::Step& step);

}  // namespace warpfit::scalar
