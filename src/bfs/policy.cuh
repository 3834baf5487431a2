// The choices that a search on the GPU makes as it goes. Costs are counted in edges that one block pushes.
#pragma once

#include "bfs/frontier.cuh"

namespace warpfit::on_gpu::bfs {

struct Policy {
  /// Whether blocks keep their frontiers from one level to the next. They must then all run at once.
  bool keeps;
  uint32_t enterable;

  static constexpr uint32_t meeting_cost = 200;    ///< Of blocks that meet between two levels.
  static constexpr uint32_t sharing_cost = 2000;   ///< Of spilling all queues and sharing them out again.
  static constexpr uint32_t edges_per_block = 32;  ///< Fewer would not repay one more block at each meeting.
  static constexpr uint32_t least_blocks = 16;     ///< Room for a frontier to grow in.

  // A pull's costs are in probes of a level, of which a pushed edge is worth two.
  static constexpr float probes_per_edge = 2;
  static constexpr float probes_per_block =
      1000;  ///< Its barrier, and finding the frontier again afterwards.
  static constexpr float probes_per_vertex = 0.25;  ///< Reading all levels in order.

  /// The blocks that share a frontier. The others sit out until it is shared again.
  [[nodiscard]] __device__ static uint32_t blocks_for(uint32_t edges) {
    return edges <= meeting_cost ? 1 : min(gridDim.x, max(+least_blocks, edges / edges_per_block));
  }

  [[nodiscard]] __device__ static float level_cost(uint32_t blocks, float own_edges) {
    return own_edges + (blocks > 1 ? meeting_cost : 0);
  }

  [[nodiscard]] __device__ static float least_level_cost(uint32_t edges) {
    const uint32_t blocks = blocks_for(edges);
    return level_cost(blocks, __fdividef(edges, blocks));
  }

  /// An open vertex probes until it meets the frontier, or has no edge left. `unexplored` includes `edges`.
  /// The sources push, because one may be a terminal, which no vertex pulls from.
  [[nodiscard]] __device__ bool pulls(uint32_t level, uint32_t edges, uint32_t unexplored,
                                      uint32_t vertices) const {
    const auto beyond = static_cast<float>(unexplored - edges);
    const float probes = fminf(beyond, __fdividef(unexplored, edges) * enterable);
    return level > 0 &&
           probes + probes_per_vertex * vertices + probes_per_block * gridDim.x < probes_per_edge * edges;
  }
};

}  // namespace warpfit::on_gpu::bfs
