// Which registers hold a value that is still to be read.
#pragma once

#include <vector>

#include "kernel/ptx/flow.hpp"

namespace warpfit::scalar {

using Registers = std::vector<std::uint32_t>;

/// With the guard.
template <class Visit>
void for_each_read(const ptx::Instruction& instruction, const Visit& visit) {
  if (instruction.guard.is_register()) visit(instruction.guard.index);
  for (const ptx::Operand& source : instruction.sources) {
    if (source.is_register()) visit(source.index);
  }
}

template <class Visit>
void for_each_written(const ptx::Instruction& instruction, const Visit& visit) {
  for (const ptx::Operand& result : instruction.results) {
    if (result.is_register()) visit(result.index);
  }
}

/// It borrows the program and the flow.
class Liveness {
 public:
  Liveness(const ptx::Program& program, const ptx::Flow& flow);

  /// Ascending. A write under a guard does not end the life of the earlier value.
  [[nodiscard]] const Registers& at_start(int block) const { return live_[block]; }

  /// The most that the registers which are live at any one point weigh together.
  [[nodiscard]] int peak(const std::vector<int>& weights) const;

 private:
  /// From the block's end to its start, calls `change(register, +1 or -1)`, and `between()` at each point.
  template <class Change, class Between>
  Registers walk_back(int block, const Change& change, const Between& between) const;

  const ptx::Program& program_;
  const ptx::Flow& flow_;
  std::vector<Registers> live_;
};

}  // namespace warpfit::scalar
