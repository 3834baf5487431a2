// What instructions do to values and to memory, apart from control.
#pragma once

#include <span>

#include "kernel/ptx/interpreter.hpp"

namespace warpfit::ptx {

using Row = std::array<std::uint64_t, most_lanes>;

/// An instruction's values. Results go to rows of their own, and may have any bits above their type's.
struct Lanes {
  const Instruction& instruction;
  int count;
  Mask mask;
  const std::array<const std::uint64_t*, most_sources>& in;
  std::array<Row, most_results>& out;

  /// The first result, from up to three sources, in every lane: that is faster than asking the mask.
  template <class Function>
  void each(const Function& function) const {
    const std::uint64_t* __restrict a = in[0];
    const std::uint64_t* __restrict b = in[1];
    const std::uint64_t* __restrict c = in[2];
    std::uint64_t* __restrict result = out[0].data();
    for (int lane = 0, end = count; lane < end; ++lane) result[lane] = function(a[lane], b[lane], c[lane]);
  }
};

/// Each returns false if the operation has no such form.
bool compute_integer(const Lanes& lanes);
bool compute_real(const Lanes& lanes);
bool compute_collective(const Lanes& lanes);

/// Finishes setp and set, from the `Outcome` of each lane in the first result.
void conclude_comparison(const Lanes& lanes);

/// How atom and redux combine two values. `swap` is the third source of a compare-and-swap.
std::uint64_t combine(Mode mode, Type type, std::uint64_t old, std::uint64_t value, std::uint64_t swap = 0);

/// The memory that one warp sees.
struct Spaces {
  GlobalMemory& global;
  std::span<std::byte> shared;
  std::byte* local;  ///< Lane after lane.
  std::size_t local_bytes;
};

struct BadAccess {
  int lane;
  std::string what;
};

/// Also fills in what `step` says of an access. Throws BadAccess.
void access(const Lanes& lanes, const Spaces& spaces, Row& addresses, Step& step);

}  // namespace warpfit::ptx
