// A cycle-level model of one multiprocessor, which replays a trace.
//
// Each of four schedulers has its own warps and pipelines, and all share the memory pipeline. A warp issues
// in order. A scoreboard holds, for each of its registers, when the value is ready and in which file; a value
// that crosses between the scalar and the vector side takes longer.
#pragma once

#include "kernel/scalar/memory.hpp"
#include "warpfit/scalar.hpp"

namespace warpfit::scalar {

inline constexpr int schedulers = 4;

enum class Stall : std::uint8_t {
  arithmetic,
  crossing,
  memory,
  branch,
  barrier,
  pipeline,
  not_selected,
  count
};

struct Machine {
  Architecture architecture;
  MemorySystem memory;
  std::size_t blocks = SIZE_MAX;  ///< The most of the trace's that it runs.
  int resident_blocks = 1;
  int start_interval = 0;  ///< The least cycles from the start of one block to the next.
  int start_latency = 0;   ///< From a block's taking its place to its first instruction.
};

/// What energy is estimated from.
struct Events {
  std::array<double, static_cast<int>(Arithmetic::f64) + 1> arithmetic{};  ///< In single lanes.
  double register_words = 0;
  double cache_words = 0;
};

struct Counters {
  Cycle cycles = 0;
  std::array<std::int64_t, pipes> issued{};
  std::array<std::int64_t, pipes> busy{};                       ///< Summed over the schedulers.
  std::array<Cycle, static_cast<int>(Stall::count)> stalled{};  ///< Summed over the warps.
  Events events;
  Traffic traffic;
};

/// `is_scalar` tells for each PTX instruction whether the scalar pipeline runs it.
Counters simulate(const Machine& machine, const Code& code, const std::vector<bool>& is_scalar,
                  const Trace& trace);

}  // namespace warpfit::scalar
