// Where lanes that part at a branch can meet again, and which registers may differ between them there.
#pragma once

#include <map>

#include "kernel/scalar/liveness.hpp"

namespace warpfit::scalar {

struct Joins {
  std::map<int, Registers> mixed;  ///< At the start of each of these blocks.

  /// Some lanes can wait at a barrier or a shuffle while others run ahead. Then they may meet at any
  /// instruction that waits in these blocks, too, and from different trips of a loop.
  bool is_unordered = false;
};

/// Whether lanes may stop there for others.
constexpr bool may_wait(ptx::Op op) { return ptx::is_collective(op) || op == ptx::Op::barrier; }

/// For the branch that ends that block.
Joins joins_of(const ptx::Program& program, const ptx::Flow& flow, const Liveness& liveness, int branch);

}  // namespace warpfit::scalar
