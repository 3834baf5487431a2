// What the warps of one multiprocessor execute, as the interpreter finds it. A trace serves every
// architecture with its size of warp.
#pragma once

#include <vector>

#include "kernel/ptx/interpreter.hpp"
#include "kernel/scalar/lowering.hpp"

namespace warpfit::scalar {

inline constexpr int sub_warp_lanes = 8;

/// Of global or local memory: the number of a 128-byte line, and below it a bit for each 32-byte sector.
using Line = std::uint64_t;

constexpr unsigned sectors_of(Line line) { return line & 15; }
constexpr std::uint64_t number_of(Line line) { return line >> 4; }

/// One operation of one warp.
struct Event {
  std::uint32_t operation = 0;
  std::uint32_t first_line = 0;
  std::uint8_t lines = 0;
  std::uint8_t passes = 0;     ///< Through the banks of L1, which is also the shared memory.
  std::uint8_t sub_warps = 0;  ///< A bit for each that has an active lane.
  ptx::Op access = ptx::Op::ld;
};

using WarpTrace = std::vector<Event>;

struct Trace {
  std::vector<std::vector<WarpTrace>> blocks;
  std::vector<Line> lines;
  std::vector<std::int64_t> executed;  ///< For each PTX instruction.
  std::vector<std::int64_t> uniform;

  /// The sectors that these blocks touch, each counted once.
  double loaded_bytes = 0;
  double stored_bytes = 0;

  /// An estimate of the same for the whole launch, and of both together.
  double all_loaded_bytes = 0;
  double all_stored_bytes = 0;
  double all_touched_bytes = 0;
};

struct Sampling {
  int warp_size = 32;
  std::int64_t blocks = 1;  ///< The most to take, evenly over the grid.
  std::int64_t wave = 1;    ///< Fewer are taken only in whole multiples of this.
};

/// Throws ptx::Fault, and ptx::TooLong if even one wave is too much to hold.
Trace record(const ptx::Program& program, const ptx::Flow& flow, const Code& code, const ptx::Launch& launch,
             const std::vector<ptx::Contents>& regions, const Sampling& sampling);

}  // namespace warpfit::scalar
