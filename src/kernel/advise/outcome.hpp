// What a launch leaves in memory, and whether two launches leave the same.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernel/advise/shapes.hpp"

namespace warpfit::kernel {

struct Outcome {
  ptx::GlobalMemory memory;
  std::string fault;  ///< What stopped it.
  std::string race;
  std::string unwritten_read;
  bool is_too_long = false;
  bool skipped_trips = false;
  std::int64_t executed = 0;

  [[nodiscard]] bool changed_memory() const;
};

/// Runs these blocks, or all if there are none. Floating-point buffers of zeros, which would hide
/// differences, get random values.
Outcome run_blocks(const Subject& subject, const Shape& shape, const Problem& problem,
                   const std::vector<Dim3>& blocks, ptx::RunOptions options);

enum class Match : std::uint8_t {
  exactly,
  roughly,  ///< To within what another order of summation explains.
  places,   ///< The same elements have changed.
};

/// "element 12 of out", or empty if they match.
std::string first_difference(const ptx::GlobalMemory& a, const ptx::GlobalMemory& b, Match match);

}  // namespace warpfit::kernel
