// Pulling on the GPU. Each open vertex first tries its likely neighbour. A warp collects those for which that
// fails, and gives each a lane that walks its list; the few lists that are then unfinished get the whole
// warp.
#pragma once

#include "bfs/frontier.cuh"

namespace warpfit::on_gpu::bfs {

template <bool with_parents>
class Pull {
 public:
  /// `room` has `room_per_warp` places in shared memory for each warp.
  __device__ Pull(const Searched& graph, uint32_t level, uint32_t* room)
      : graph_(graph), level_(level), waiting_(room + threadIdx.x / warp_size * room_per_warp) {}

  /// Gives `level` to this warp's vertices that the frontier leads to. Returns the edges that lead on from
  /// them.
  __device__ uint32_t run() {
    const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
    // Neighbouring warps go to different blocks, because vertices with like numbers often have like degrees.
    const std::int64_t warp = threadIdx.x / warp_size * gridDim.x + blockIdx.x;
    for (std::int64_t first = warp * warp_size; first < graph_.vertices; first += most_at_once * threads) {
      try_likely(first + this_lane(), threads);
      while (count_ >= warp_size) walk_lists();
    }
    if (count_ > 0) walk_lists();
    return __reduce_add_sync(all_lanes, edges_);
  }

 private:
  static constexpr int room_per_warp = (most_at_once + 1) * warp_size;
  static constexpr int probes_at_once = 8;
  static constexpr int most_lane_probes = 32;  ///< Beyond that, the other lanes would wait for one.

  __device__ void close(uint32_t vertex, Extent onward) {
    graph_.levels[vertex] = level_;
    edges_ += onward.size();
  }

  /// The likely neighbour need not be the least, so with parents every open vertex walks its list.
  __device__ void try_likely(std::int64_t first, std::int64_t stride) {
    uint32_t likely[most_at_once];
    uint32_t levels[most_at_once];
    const auto vertex = [&](int k) { return static_cast<uint32_t>(first + k * stride); };
#pragma unroll
    for (int k = 0; k < most_at_once; ++k) {
      const bool exists = first + k * stride < graph_.vertices;
      levels[k] = exists ? __ldcg(graph_.levels + vertex(k)) : 0;
      likely[k] = exists ? __ldg(graph_.likely + vertex(k)) : unreached;
    }
    uint32_t probed[most_at_once];
    Extent onward[most_at_once];
#pragma unroll
    for (int k = 0; k < most_at_once; ++k) {
      if (levels[k] != unreached) likely[k] = unreached;
      const bool tries = !with_parents && likely[k] != unreached;
      probed[k] = tries ? __ldca(graph_.levels + likely[k]) : unreached;
      if (tries) onward[k] = graph_.onward(vertex(k));
    }
#pragma unroll
    for (int k = 0; k < most_at_once; ++k) {
      const bool found = probed[k] == level_ - 1;
      if (found) close(vertex(k), onward[k]);
      const uint32_t failed = __ballot_sync(all_lanes, likely[k] != unreached && !found);
      each_lane_of(failed, [&](int, int rank) { waiting_[count_ + rank] = vertex(k); });
      count_ += __popc(failed);
    }
    __syncwarp();
  }

  /// The first of the frontier among a few places, `stride` apart.
  [[nodiscard]] __device__ uint32_t probe(uint32_t first, uint32_t stride, uint32_t end) const {
    uint32_t tails[probes_at_once];
    uint32_t levels[probes_at_once];
#pragma unroll
    for (int k = 0; k < probes_at_once; ++k)
      tails[k] = first + k * stride < end ? graph_.in[first + k * stride] : unreached;
#pragma unroll
    for (int k = 0; k < probes_at_once; ++k)
      levels[k] = tails[k] != unreached ? __ldca(graph_.levels + tails[k]) : unreached;
    uint32_t least = unreached;
#pragma unroll
    for (int k = probes_at_once - 1; k >= 0; --k) {
      if (levels[k] == level_ - 1) least = tails[k];
    }
    return least;
  }

  [[nodiscard]] __device__ uint32_t walk_together(Extent rest) const {
    uint32_t parent = unreached;
    for (; parent == unreached && rest.begin < rest.end; rest.begin += probes_at_once * warp_size) {
      parent = __reduce_min_sync(all_lanes, probe(rest.begin + this_lane(), warp_size, rest.end));
    }
    return parent;
  }

  __device__ void walk_lists() {
    const int taken = min(count_, warp_size);
    count_ -= taken;
    const bool has_one = this_lane() < taken;
    const uint32_t vertex = has_one ? waiting_[count_ + this_lane()] : 0;
    __syncwarp();
    Extent rest = has_one ? graph_.in.of(vertex) : Extent{};
    const Extent onward = graph_.onward(vertex);
    const uint32_t lane_end = min(rest.end, rest.begin + most_lane_probes);
    uint32_t parent = unreached;
    for (; parent == unreached && rest.begin < lane_end; rest.begin += probes_at_once) {
      parent = probe(rest.begin, 1, rest.end);
    }
    for (uint32_t left = __ballot_sync(all_lanes, parent == unreached && rest.begin < rest.end); left != 0;
         left &= left - 1) {
      const int lane = first_lane(left);
      const uint32_t found =
          walk_together({__shfl_sync(all_lanes, rest.begin, lane), __shfl_sync(all_lanes, rest.end, lane)});
      if (lane == this_lane()) parent = found;
    }
    if (parent == unreached) return;
    close(vertex, onward);
    if (with_parents) graph_.parents[vertex] = parent;
  }

  const Searched& graph_;
  uint32_t level_;
  uint32_t* waiting_;
  int count_ = 0;
  uint32_t edges_ = 0;
};

}  // namespace warpfit::on_gpu::bfs
