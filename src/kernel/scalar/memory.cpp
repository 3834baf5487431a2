#include "kernel/scalar/memory.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace warpfit::scalar {
namespace {

constexpr double lines_a_pass = 2;
constexpr double tag_passes = 0.5;  // What a request to the cache takes beyond one to shared memory.
constexpr double store_cost = 2;    // In loads of as many sectors.
constexpr int least_dram_sectors = 2;
constexpr double backlog_cycles = 2000;  // With this much queued beyond it, L1 takes no more requests.

}  // namespace

Memory::Memory(const MemorySystem& system)
    : system_(system), entries_(round_up(std::max(system.l1_bytes / 128, 1), ways)) {}

Memory::Entry& Memory::entry_of(Line line) {
  const std::span set(&entries_[hash_bits(number_of(line), 24) % (entries_.size() / ways) * ways], ways);
  auto entry =
      std::ranges::find(set, number_of(line), [](const Entry& each) { return number_of(each.line); });
  if (entry == set.end()) *(entry = std::ranges::min_element(set, {}, &Entry::used)) = {number_of(line) << 4};
  entry->used = ++uses_;
  return *entry;
}

bool Memory::goes_to_dram(Line line, bool writes) {
  const double share = writes ? system_.stores_to_dram : system_.loads_to_dram;
  if (static_cast<double>(hash_bits(~number_of(line), 16)) >= share * (1 << 16)) return false;
  std::uint8_t& seen = seen_[number_of(line)];
  const std::uint8_t before = seen;
  seen |= sectors_of(line) << (writes ? 4 : 0);
  return seen != before;
}

double Memory::fetch(double at, Line line, bool writes) {
  const int sectors = std::popcount(sectors_of(line));
  const double l2_cycles =
      std::max(system_.per_l2_line, sectors * system_.per_l2_sector) * (writes ? store_cost : 1);
  at = std::max(at, l2_free_);
  l2_free_ = at + l2_cycles;
  traffic_.l2_sectors += sectors;
  traffic_.l2_cycles += l2_cycles;
  if (!goes_to_dram(line, writes)) return at + system_.l2_latency;
  const double dram_cycles = std::max(sectors, least_dram_sectors) * system_.per_dram_sector;
  at = std::max(at, dram_free_);
  dram_free_ = at + dram_cycles;
  traffic_.dram_sectors += sectors;
  traffic_.dram_cycles += dram_cycles;
  return at + system_.dram_latency;
}

Cycle Memory::access(Cycle now, const Event& event, std::span<const Line> lines) {
  const double start = std::max(static_cast<double>(now), l1_free_);
  const double last_pass = start + std::max<double>(event.passes, event.lines / lines_a_pass) - 1;
  l1_free_ = last_pass + 1 + (lines.empty() ? 0 : tag_passes);
  traffic_.passes += l1_free_ - start;
  double done = last_pass + (lines.empty() ? system_.shared_latency : system_.l1_latency);
  for (const Line line : lines) {
    Entry& entry = entry_of(line);
    if (event.access == ptx::Op::atom) l2_free_ = std::max(l2_free_, start) + system_.per_atomic_line;
    if (event.access != ptx::Op::ld) {
      done = std::max(done, fetch(start, line, true));  // Only an atomic waits for it.
    } else {
      const Line missing = line & ~Line{sectors_of(entry.line)};
      if (sectors_of(missing) != 0) entry.ready = std::max(entry.ready, fetch(last_pass, missing, false));
      done = std::max(done, entry.ready);
    }
    entry.line |= line;
  }
  l1_free_ = std::max(l1_free_, static_cast<double>(drained_at()) - backlog_cycles);
  return static_cast<Cycle>(std::ceil(done));
}

Cycle Memory::drained_at() const { return static_cast<Cycle>(std::max(l2_free_, dram_free_)); }

}  // namespace warpfit::scalar
