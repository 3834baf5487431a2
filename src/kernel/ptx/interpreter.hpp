// Runs a kernel on the CPU, one block at a time and one warp instruction at a time.
//
// Lanes that part at a branch form groups. The group in the earliest block of the `Flow` runs first, and
// groups that reach the same block merge, so lanes meet again at the first block that their paths share.
// Lanes that start another trip of a loop wait for all that are still in this one, and lanes that leave it
// wait for all to leave. A block's warps take turns, each running until a barrier or for some thousands of
// instructions.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>

#include "kernel/ptx/flow.hpp"
#include "kernel/ptx/memory.hpp"
#include "warpfit/error.hpp"

namespace warpfit::ptx {

inline constexpr int most_lanes = 64;

/// A bit for each lane.
using Mask = std::uint64_t;

template <class Visit>
void for_each_lane(Mask mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

struct Launch {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  std::int64_t shared_bytes = 0;  ///< Dynamic.
};

/// One executed warp instruction. Each row has a value for every lane, which means something in the lanes of
/// `mask`. A register's value is in the low bits, with zeros above. The pointers last until `observe`
/// returns.
struct Step {
  const Instruction* instruction = nullptr;
  std::uint32_t pc = 0;
  int warp = 0;       ///< Within its block.
  int phase = 0;      ///< The barriers that its block has passed. A barrier is seen as the warp leaves it.
  Mask active = 0;    ///< The lanes that came to the instruction together.
  Mask mask = 0;      ///< Those of them whose guard holds; of a branch, those that take it. May be empty.
  double weight = 1;  ///< The executions that it stands for, where loops are sampled.
  std::array<const std::uint64_t*, most_sources> sources{};
  std::array<const std::uint64_t*, most_results> results{};

  /// Of an access: where each lane's `access_bytes` start, and in which space, which is never generic. (If
  /// the lanes of a generic access differ in space, it is that of the last.) Of `copy`, the global side.
  const std::uint64_t* addresses = nullptr;
  Space space = Space::generic;
  int access_bytes = 0;
  Mask changed = 0;  ///< The lanes whose store changed what memory held.
};

class Observer {
 public:
  virtual ~Observer() = default;
  virtual void start_block(const Dim3& /*index*/) {}
  virtual void observe(const Step& step) = 0;
};

/// What to do with a long loop whose count of trips can be foreseen. Skipping trips keeps addresses and
/// control right, but not the values that the loop computes.
enum class Loops : std::uint8_t {
  whole,
  sampled,  ///< Run its first, last and a few middle trips, and weigh those for the rest.
  cut,      ///< Each thread runs its first and last trips, whichever threads share its warp.
};

struct RunOptions {
  int warp_size = 32;  ///< Up to `most_lanes`.
  Loops loops = Loops::whole;
  std::int64_t most_instructions = 200'000'000;  ///< Of warps, over all blocks.
  Observer* observer = nullptr;
};

/// The kernel did what a GPU would not allow, or what the interpreter cannot do. The message has the line.
struct Fault : InputError {
  using InputError::InputError;
};

/// `most_instructions` were not enough.
struct TooLong : LimitError {
  using LimitError::LimitError;
};

/// It borrows the program, the flow and the memory.
class Interpreter {
 public:
  Interpreter(const Program& program, const Flow& flow, const Launch& launch, GlobalMemory& memory,
              const RunOptions& options = {});
  ~Interpreter();

  /// Shared and local memory start as zeros.
  void run_block(const Dim3& index);
  void run_grid();

  /// Warp instructions so far, not weighted.
  [[nodiscard]] std::int64_t executed() const;
  [[nodiscard]] bool skipped_trips() const;

 private:
  class Machine;
  std::unique_ptr<Machine> machine_;
};

}  // namespace warpfit::ptx
