// How a loop runs on the GPU: as one kernel that holds its matrices in shared memory, or as a graph of
// launches.
#pragma once

#include <functional>
#include <optional>

#include "iterate/offers.hpp"
#include "iterate/products.hpp"
#include "primitives/rounds.cuh"

namespace warpfit::on_gpu {

/// A matrix in the padded layout. Its groups, each the size of a block, are dealt out to the blocks in turn.
struct HeldMatrix {
  PaddedView padded;
  std::uint32_t groups = 0;
  std::uint32_t groups_per_block = 0;
  std::uint32_t shared_at = 0;
  bool has_values = false;
  bool is_first = false;  ///< Of the passes that share it.
  double constant = 0;
  void* scratch = nullptr;
};

class LoopPlan {
 public:
  LoopPlan(const LapShape& resident, const LapShape& graph, const LoopOptions& options, const Teams& teams);

  Explanation explanation;
  std::optional<Team> team;  ///< For one kernel.
  std::vector<HeldMatrix> held;
  std::optional<Products> products;  ///< For a graph.
  std::uint32_t laps_per_graph = 1;

 private:
  std::vector<Buffer> owned_;
};

/// Launches that are captured once and replayed.
class CapturedGraph {
 public:
  explicit CapturedGraph(const std::function<void(Stream)>& queue);

  void launch(Stream stream) const { gpu::check(cudaGraphLaunch(graph_.get(), stream)); }

 private:
  std::shared_ptr<CUgraphExec_st> graph_;
};

}  // namespace warpfit::on_gpu
