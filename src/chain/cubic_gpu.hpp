// The textbook dynamic program on the GPU, for batches. Up to a warp shares a chain, whose table stays in
// shared memory.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <functional>
#include <vector>

#include "chain/batch.hpp"
#include "core/arithmetic.hpp"
#include "model/interval.hpp"

namespace warpfit::chain {

/// Chains that share a launch.
struct CubicGroup {
  int most_matrices = 0;  ///< At most 64.
  bool wide = false;      ///< Costs take 128 bits. Otherwise they are exact in a double.
  std::vector<std::size_t> chains;
};

/// Small blocks let shared memory hold as many tables as it can.
inline constexpr int cubic_threads = 64;

/// What a chain's lanes keep in shared memory: its dimensions, the costs, and the splits.
struct CubicShape {
  explicit CubicShape(const CubicGroup& group)
      : matrices(group.most_matrices),
        lanes(std::min<int>(warp_size, std::bit_ceil(static_cast<unsigned>(matrices)))),
        cells(matrices * (matrices + 1) / 2),
        bytes(static_cast<int>(round_up((matrices + 1 + cells) * (group.wide ? 16 : 8) + cells, 16))) {}

  [[nodiscard]] int chains_per_block() const { return cubic_threads / lanes; }

  /// Cells lie by length and then by start, so that neighbouring lanes read neighbouring places.
  [[nodiscard]] constexpr int place(int start, int length) const {
    return (length - 1) * (2 * matrices + 2 - length) / 2 + start;
  }

  int matrices;
  int lanes;
  int cells;
  int bytes;
};

Work cubic_work_on_gpu(const CubicGroup& group);

/// Queues the groups' chains, whose answers are in device memory. Of equal splits it takes the first.
using QueueCubic = std::function<void(Answers, Stream)>;

/// Copies the batch to the current GPU.
QueueCubic cubic_on_gpu(const Batch& batch, const std::vector<CubicGroup>& groups);

}  // namespace warpfit::chain
