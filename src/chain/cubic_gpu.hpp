// The textbook dynamic program on the GPU, for batches. Up to a warp shares a chain, whose table stays in
// shared memory.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "chain/batch.hpp"
#include "model/interval.hpp"

namespace warpfit::chain {

/// Chains that share a launch.
struct CubicGroup {
  int most_matrices = 0;  ///< At most 64.
  bool wide = false;      ///< Costs take 128 bits. Otherwise they are exact in a double.
  std::vector<std::size_t> chains;
};

Work cubic_work_on_gpu(const CubicGroup& group);

/// Queues the groups' chains, whose answers are in device memory. Of equal splits it takes the first.
using QueueCubic = std::function<void(Answers, Stream)>;

/// Copies the batch to the current GPU.
QueueCubic cubic_on_gpu(const Batch& batch, const std::vector<CubicGroup>& groups);

}  // namespace warpfit::chain
