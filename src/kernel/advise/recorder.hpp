// Counts what the warps of sampled blocks do to the pipelines and the caches.
#pragma once

#include <cstdint>
#include <vector>

#include "kernel/advise/activity.hpp"

namespace warpfit::kernel {

/// The addresses of one buffer that were touched.
struct Extent {
  std::uint64_t first = UINT64_MAX;
  std::uint64_t last = 0;
  double sectors = 0;  ///< New to their blocks.
  bool is_written = false;
};

class Recorder : public ptx::Observer {
 public:
  Recorder(const Shape& shape, std::size_t regions);

  /// The next block stands for this many.
  void weigh_next_block(double blocks) { blocks_ = blocks; }
  void start_block(const Dim3& index) override;
  void observe(const ptx::Step& step) override;

  [[nodiscard]] const std::vector<Tally>& tallies() const { return tallies_; }  ///< For each instruction.
  [[nodiscard]] const std::vector<Extent>& extents() const { return extents_; }
  [[nodiscard]] std::vector<Path> paths() const;  ///< Of the last block's warps.

 private:
  struct Cost {
    float issued = 1;
    float slow_cycles = 0;
    float latency = 4;
  };

  struct Clock {
    Path total;
    Path now;    ///< When the latest instruction could start.
    Path floor;  ///< Nothing moves up past a branch, nor a load past a store.
    Path stored;
    std::vector<Path> ready;  ///< For each register.
  };

  /// What the block has seen of a line or a page.
  struct Entry {
    std::uint64_t key = 0;
    std::uint8_t loaded = 0;  ///< A bit for each sector.
    std::uint8_t stored = 0;
    std::uint8_t by_warp = 0;  ///< The sectors that `warp` has seen.
    std::uint8_t warp = 0;
  };

  static Cost cost_of(const ptx::Instruction& instruction);
  Entry& entry(std::uint64_t key, bool& is_new);
  bool record_global(const ptx::Step& step, Tally& tally, double weight);
  void advance_clock(const ptx::Step& step, Path latency);

  double blocks_ = 1;
  std::vector<Cost> costs_;
  std::vector<Tally> tallies_;
  std::vector<Extent> extents_;
  std::vector<Clock> clocks_;
  std::vector<Entry> table_;  ///< Open addressing.
  std::size_t entries_ = 0;
};

}  // namespace warpfit::kernel
