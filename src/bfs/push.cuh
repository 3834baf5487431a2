// Pushing on the GPU: a thread takes edges of the frontier, and claims their far ends by lowering their
// levels.
#pragma once

#include "bfs/frontier.cuh"

namespace warpfit::on_gpu::bfs {

/// The edges that one thread has taken. `heads` is `unreached` where it has none.
template <int count>
struct Taken {
  uint32_t heads[count];
  uint32_t tails[count];
};

/// Each thread takes `count` of the edges, a block apart, from the first `lists` entries.
template <int count, bool with_parents>
__device__ Taken<count> take(const Searched& graph, const Entry<with_parents>* entries, uint32_t lists,
                             Extent edges) {
  uint32_t low[count]{};
  const auto offset = [](int k) { return threadIdx.x + k * blockDim.x; };
  for (uint32_t size = lists; size > 1; size -= size / 2) {
#pragma unroll
    for (int k = 0; k < count; ++k) {
      if (entries[low[k] + size / 2].first_edge <= edges.begin + offset(k)) low[k] += size / 2;
    }
  }
  Taken<count> taken;
#pragma unroll
  for (int k = 0; k < count; ++k) {
    const Entry<with_parents> entry = entries[low[k]];
    const uint32_t place = entry.first_place + (edges.begin + offset(k) - entry.first_edge);
    taken.heads[k] = offset(k) < edges.size() ? graph.out[place] : unreached;
    if constexpr (with_parents) taken.tails[k] = entry.vertex;
  }
  return taken;
}

/// A whole warp gives `level` to the heads that are open, and queues their lists. Returns whether the queue
/// is crowded.
///
/// With one edge a thread, latency is all that counts: the claim and the head's list are asked for together.
/// With more, a plain load first spares the atomics, which would queue at the hubs. It may be stale, but only
/// too high.
template <int count, bool with_parents>
__device__ bool claim(const Searched& graph, const Taken<count>& taken, uint32_t level,
                      Queue<with_parents> queue) {
  uint32_t old[count];
  Extent lists[count];
#pragma unroll
  for (int k = 0; k < count; ++k) {
    old[k] = taken.heads[k] == unreached ? 0 : count == 1 ? unreached : __ldca(graph.levels + taken.heads[k]);
  }
#pragma unroll
  for (int k = 0; k < count; ++k) {
    if (old[k] <= level) continue;
    old[k] = atomicMin(graph.levels + taken.heads[k], level);
    lists[k] = graph.onward(taken.heads[k]);
  }
#pragma unroll
  for (int k = 0; k < count; ++k) {
    if (with_parents && old[k] >= level) atomicMin(graph.parents + taken.heads[k], taken.tails[k]);
    if (old[k] <= level) lists[k] = {};
  }
  return queue.append(lists, taken.heads);
}

/// Whether this thread's warp has any of so many items, where each thread takes one.
__device__ inline bool warp_has_any(uint32_t items) { return (threadIdx.x & ~(warp_size - 1)) < items; }

}  // namespace warpfit::on_gpu::bfs
