// The control-flow graph of a program, with its loops and post-dominators.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/ptx/program.hpp"

namespace warpfit::ptx {

inline constexpr int nowhere = -1;

struct BasicBlock {
  std::uint32_t begin = 0;  ///< Into the code.
  std::uint32_t end = 0;
  std::vector<int> successors;
  std::vector<int> predecessors;
  int post_dominator = nowhere;  ///< The nearest. Nowhere if paths from here meet only by exiting.
  int loop = nowhere;            ///< The innermost.
};

/// Its blocks are `header` to `last`. An edge to the header from one of them starts the next trip.
struct Loop {
  int header = 0;
  int last = 0;
  int parent = nowhere;
  int depth = 1;

  [[nodiscard]] bool contains(int block) const { return block >= header && block <= last; }
};

/// Only blocks that can be reached are kept. Block 0 is the entry, and every edge goes to a later block, but
/// for those that close a loop. (A jump into the middle of a loop may break that; `reducible` tells.)
struct Flow {
  explicit Flow(const Program& program);

  std::vector<BasicBlock> blocks;
  std::vector<Loop> loops;    ///< A parent comes before its children.
  std::vector<int> block_of;  ///< For each instruction. Nowhere if it cannot be reached.
  bool reducible = true;
};

}  // namespace warpfit::ptx
