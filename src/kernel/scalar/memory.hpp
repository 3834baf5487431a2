// The memory that one multiprocessor sees: its own L1 cache, and its share of the L2 cache and of DRAM. Each
// level is a queue with a rate, followed by a latency.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "kernel/scalar/trace.hpp"

namespace warpfit::scalar {

using Cycle = std::int64_t;

/// Times are in cycles.
struct MemorySystem {
  int l1_bytes = 224 << 10;
  double shared_latency = 24;
  double l1_latency = 33;
  double l2_latency = 310;
  double dram_latency = 850;  ///< Under load.
  double per_l2_sector = 0.5;
  double per_l2_line = 1;  ///< The least that a request takes.
  double per_dram_sector = 1;
  double per_atomic_line = 0;  ///< Atomics on nearby addresses take turns with all other multiprocessors'.

  /// The shares that go to DRAM, of the sectors that this multiprocessor has not loaded or stored before.
  /// The L2 cache has no tags here, since the blocks that fill it run elsewhere.
  double loads_to_dram = 0;
  double stores_to_dram = 0;
};

struct Traffic {
  double passes = 0;
  double l2_sectors = 0;
  double dram_sectors = 0;
  double l2_cycles = 0;
  double dram_cycles = 0;
};

class Memory {
 public:
  explicit Memory(const MemorySystem& system);

  /// The first cycle in which its queue has room for a request.
  [[nodiscard]] Cycle accepts_at() const { return static_cast<Cycle>(l1_free_) - queue_cycles; }

  /// Returns when the data is there.
  Cycle access(Cycle now, const Event& event, std::span<const Line> lines);

  /// When the last store has gone out.
  [[nodiscard]] Cycle drained_at() const;
  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  static constexpr int queue_cycles = 32;
  static constexpr int ways = 8;

  struct Entry {
    Line line = 0;  ///< With the sectors that it holds or awaits.
    double ready = 0;
    std::int64_t used = 0;
  };

  Entry& entry_of(Line line);
  bool goes_to_dram(Line line, bool writes);
  double fetch(double at, Line line, bool writes);

  MemorySystem system_;
  std::vector<Entry> entries_;
  std::unordered_map<std::uint64_t, std::uint8_t> seen_;
  std::int64_t uses_ = 0;
  double l1_free_ = 0;
  double l2_free_ = 0;
  double dram_free_ = 0;
  Traffic traffic_;
};

}  // namespace warpfit::scalar
