// From PTX to about what ptxas makes of it: it folds moves and address arithmetic, expands divisions, unrolls
// small loops again, and starts loads early. The rules follow its output for sm_90.
#pragma once

#include <array>
#include <vector>

#include "kernel/scalar/liveness.hpp"

namespace warpfit::scalar {

enum class Pipe : std::uint8_t { fma, alu, f64, special, memory, branch, scalar, none };

inline constexpr int pipes = static_cast<int>(Pipe::none);
inline constexpr int unrolled_trips = 4;

/// What an operation costs in each lane, for the estimate of energy.
enum class Arithmetic : std::uint8_t { none, integer_add, integer_multiply, real_add, real_multiply, f64 };

/// One machine instruction. One with no pipe was folded into others: it passes a dependence on, for free.
struct Operation {
  std::uint32_t pc = 0;
  std::uint32_t step = 0;  ///< Which of its schedule's executed instructions it comes from.
  Pipe pipe = Pipe::none;
  Arithmetic arithmetic = Arithmetic::none;
  bool is_barrier = false;
  int latency = 0;  ///< Of a branch or a barrier, until the warp goes on. An access asks the memory.
  Registers sources;
  Registers results;
};

/// A range of operations.
struct Schedule {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

struct Code {
  std::vector<Operation> operations;
  std::vector<Schedule> blocks;
  std::vector<Schedule> unrolled;  ///< Of `unrolled_trips` trips of a block that is a loop. Most are empty.

  /// Of each register. There are more than the program's: each trip of an unrolled loop has its own.
  std::vector<int> words;
};

/// In a register file. Predicates have their own.
constexpr int words_of(ptx::Type type) {
  return type == ptx::Type::pred ? 0 : (ptx::bits_of(type) + 31) / 32;
}

Code lower(const ptx::Program& program, const ptx::Flow& flow);

/// Puts the operations of one basic block in the order that a compiler would.
void reorder(const ptx::Program& program, std::vector<Operation>& operations);

/// Whether it only names a parameter, a constant or a block index, which an instruction can read in place.
bool is_operand(const ptx::Instruction& instruction);

/// Whether it compiles to a routine with a slow path, which nothing is moved across.
bool is_routine(const ptx::Instruction& instruction);

}  // namespace warpfit::scalar
