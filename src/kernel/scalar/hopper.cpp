// Rates come from the card's profile. The constants here and in memory.cpp were fitted to the kernels of
// bench/advise/suite, and to no others.
#include "kernel/scalar/hopper.hpp"

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "kernel/scalar/energy.hpp"

namespace warpfit::scalar {
namespace {

constexpr double cycles_per_us = 1980;
constexpr double launch_us = 1.9;  // From the end of one plain launch to the start of the next.
constexpr int start_interval = 160;
constexpr int start_latency = 400;
constexpr double mixed_traffic = 1.15;  // The profile's rates are those of a plain stream of loads.
constexpr double atomic_cycles = 3;     // For each request, among all that fall in one span.
constexpr double atomic_span_bytes = 4096;
constexpr std::int64_t unified_bytes = 256 << 10;  // L1 has what shared memory leaves of it.
constexpr std::int64_t reserved_bytes = 1024;      // Of shared memory, for each block.

MemorySystem memory_of(const kernel::Shape& shape, const Profile& card, int resident_blocks,
                       const Trace& trace) {
  const auto blocks = static_cast<double>(shape.blocks());
  const double sharers = blocks / static_cast<double>(blocks_on_one(shape, card));
  const double crowding = sharers / card.multiprocessors;
  // What outgrows the L2 cache by half finds nothing of the last launch in it.
  const double kept_bytes = 0.85 * card.cache_bytes;
  const double spill = std::clamp(3 * (1 - kept_bytes / std::max(1.0, trace.all_touched_bytes)), 0.0, 1.0);
  const auto to_dram = [&](double all_bytes, double sampled_bytes) {
    return spill * all_bytes /
           std::max(1.0, sampled_bytes * blocks / static_cast<double>(trace.blocks.size()));
  };
  MemorySystem system;
  const double sector_cycles = mixed_traffic * 32 * cycles_per_us;  // At a byte a microsecond.
  system.l1_bytes =
      static_cast<int>(unified_bytes - resident_blocks * (shape.shared_bytes() + reserved_bytes));
  system.per_l2_sector = std::max(system.per_l2_sector, crowding * sector_cycles / card.cache_bytes_per_us);
  system.per_l2_line = std::max(system.per_l2_line, crowding * cycles_per_us / card.cache_gathers_per_us);
  system.per_dram_sector = sharers * sector_cycles / card.memory_bytes_per_us;
  system.per_atomic_line =
      atomic_cycles * sharers / std::max(1.0, trace.all_stored_bytes / atomic_span_bytes);
  system.loads_to_dram = to_dram(trace.all_loaded_bytes, trace.loaded_bytes);
  system.stores_to_dram = to_dram(trace.all_stored_bytes, trace.stored_bytes);
  return system;
}

std::vector<NamedFigure> use_of_pipelines(const Counters& counters) {
  const auto cycles = static_cast<double>(counters.cycles);
  const auto use = [&](Pipe pipe) {
    return static_cast<double>(counters.busy[static_cast<int>(pipe)]) / schedulers / cycles;
  };
  const auto issued = static_cast<double>(std::reduce(counters.issued.begin(), counters.issued.end()));
  return {{"issue", issued / schedulers / cycles},
          {"scalar", use(Pipe::scalar)},
          {"fma", use(Pipe::fma)},
          {"alu", use(Pipe::alu)},
          {"f64", use(Pipe::f64)},
          {"special", use(Pipe::special)},
          {"branch", use(Pipe::branch)},
          {"l1", counters.traffic.passes / cycles},
          {"l2", counters.traffic.l2_cycles / cycles},
          {"dram", counters.traffic.dram_cycles / cycles}};
}

std::vector<NamedFigure> shares_of_stalls(const Counters& counters) {
  const auto all = static_cast<double>(std::reduce(counters.stalled.begin(), counters.stalled.end()));
  std::vector<NamedFigure> stalls;
  for (const char* cause :
       {"arithmetic", "crossing", "memory", "branch", "barrier", "pipeline", "not_selected"})
    stalls.push_back({cause, static_cast<double>(counters.stalled[stalls.size()]) / std::max(1.0, all)});
  return stalls;
}

}  // namespace

std::int64_t blocks_on_one(const kernel::Shape& shape, const Profile& card) {
  return divide_up(shape.blocks(), card.multiprocessors);
}

Simulation simulate_launch(const kernel::Shape& shape, const Profile& card, const Architecture& architecture,
                           int resident_blocks, const Code& code, const std::vector<bool>& is_scalar,
                           const Trace& trace) {
  const std::int64_t due = blocks_on_one(shape, card);
  std::size_t taken = trace.blocks.size();
  if (std::ssize(trace.blocks) < due)
    taken -= taken % resident_blocks;  // A sample must end with a full wave.
  const Counters counters = simulate({architecture, memory_of(shape, card, resident_blocks, trace), taken,
                                      resident_blocks, start_interval, start_latency},
                                     code, is_scalar, trace);
  const double scale = static_cast<double>(shape.blocks()) / static_cast<double>(taken);
  const double cycles = static_cast<double>(counters.cycles * due) / static_cast<double>(taken);
  const auto issued = static_cast<double>(std::reduce(counters.issued.begin(), counters.issued.end()));
  const auto scalar = static_cast<double>(counters.issued[static_cast<int>(Pipe::scalar)]);
  return {.architecture = architecture,
          .cycles = cycles,
          .time_us = launch_us + cycles / cycles_per_us,
          .resident_blocks = resident_blocks,
          .vector_instructions = scale * (issued - scalar),
          .scalar_instructions = scale * scalar,
          .pipelines = use_of_pipelines(counters),
          .stalls = shares_of_stalls(counters),
          .energy_uj = energy_uj(counters, scale)};
}

}  // namespace warpfit::scalar
