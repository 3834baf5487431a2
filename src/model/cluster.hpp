// The model of many GPUs that share the rows of one answer.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "warpfit/explanation.hpp"

namespace warpfit {

/// Each GPU has a rank of its own.
struct Cluster {
  std::int64_t gpus = 1;
  double link_bytes_per_us = 0;     ///< From one GPU to its host.
  double network_bytes_per_us = 0;  ///< Of one rank, to other ranks and to the file system.
  double disk_bytes_per_us = 0;     ///< Of the file system, for all ranks together. 0 if no table is written.
};

struct RowJob {
  std::int64_t rows = 0;
  std::int64_t block_rows = 1;  ///< What a rank takes at a time.
  double row_bytes = 0;         ///< That leave the GPU.
  double input_bytes = 0;       ///< That rank 0 sends to all.
  Prediction one_gpu;           ///< For all the rows, in such blocks.
  bool divides = true;          ///< Otherwise each GPU takes that whole time for any share.
};

struct Stage {
  std::string name;
  double us = 0;
};

struct ClusterPrediction {
  std::int64_t rank_rows = 0;  ///< Of the rank that has the most.
  double broadcast_us = 0;
  Prediction compute;            ///< Of that rank.
  std::vector<Stage> transfers;  ///< They overlap the computing and each other.
  Prediction run;                ///< Of the slowest of them all, which is its `limit`.
};

ClusterPrediction predict(const Cluster& cluster, const RowJob& job);

}  // namespace warpfit
