// One round of a search on the GPU.
//
// The waiting vertices are in a queue. Each warp takes 32 from all over it, expands the nearest of those and
// passes the rest on to the next round's queue. That expands about the nearest share of the whole (after the
// rho-stepping of Dong, Gu, Sun and Zhang), with no threshold to agree on and so one barrier a round. The
// nearest of all is always expanded. A vertex is in a queue at most once, so queues never overflow.
#pragma once

#include <utility>

#include "apsp/relax/lines.cuh"
#include "apsp/relax/parts.cuh"
#include "apsp/relax/teams.hpp"
#include "primitives/lanes.cuh"
#include "primitives/rounds.cuh"

namespace warpfit::on_gpu {

/// `width` is the number of sources.
template <class T, int width = 1>
struct Round {
  using Key = apsp::Key<T>;

  apsp::Arcs arcs;
  Pace pace;
  Key unseen;
  Split<Key> keys;
  Split<std::uint32_t> queue;
  Split<std::uint32_t> next_queue;
  std::uint32_t* next_size;
  Hubs<T> hubs;
  std::uint32_t* reached = nullptr;  ///< If set, gets each vertex on its first offer.
  std::uint32_t* reached_size = nullptr;
  Lines<T, width> lines = {};  ///< For several sources.

  /// Every thread of the team calls it. `hubs.count` must be 0.
  __device__ void run(std::uint32_t size, std::uint32_t warp, std::uint32_t warps) const {
    const std::uint32_t full = (size - 1) / warp_size + 1;
    const bool takes_all = size <= pace.width;
    const std::uint32_t spread = takes_all ? (size - 1) / pace.per_warp + 1 : full;
    const std::uint32_t each = takes_all ? 1 : min(most_each, (full - 1) / warps + 1);
    const std::uint32_t groups = max((full - 1) / each + 1, min(warps, spread));
    const int wanted = max(pace.least_taken, static_cast<int>(pace.width / full));
    for (std::uint32_t group = warp; group < groups; group += warps) {
      expand(takes_all ? take_all(size, group, groups) : take_nearest(size, group, groups, wanted));
    }
    if (!pace.has_hubs) return;
    __syncthreads();
    const std::uint32_t block_warps = blockDim.x / warp_size;
    std::uint32_t turn = threadIdx.x / warp_size;
    for (std::uint32_t i = 0, end = min(*hubs.count, hubs.room()); i < end; ++i) {
      turn = expand_part(hubs.fans[i], turn, block_warps);
    }
  }

  /// Returns whether the caller must queue it.
  __device__ bool start_at(std::uint32_t source) const {
    const Key zero = apsp::waiting_key(T{0});
    return apsp::starts_waiting(offer(source, zero), zero);
  }

  __device__ void turn_queues() { std::swap(queue, next_queue); }

 private:
  /// Each lane has so many arcs in flight.
  static constexpr int depth = width == 1 ? 4 : 1;
  /// In a long queue a lane looks at so many vertices, so that most lanes find one to expand.
  static constexpr std::uint32_t most_each = 4;
  static constexpr std::uint32_t chunk = depth * warp_size;
  static constexpr Key no_offer = ~Key{0};

  struct Step {
    std::int64_t arc;  ///< Negative for none.
    std::uint32_t vertex;
    T distance;
  };

  /// Returns the old key.
  __device__ Key offer(std::uint32_t vertex, Key key) const {
    return vertex < keys.in_shared ? atomicMin(keys.shared + vertex, key)
                                   : atomicMin(keys.global + vertex, key);
  }

  /// In shared memory an atomic costs little more than a load.
  __device__ Key key_of(std::uint32_t vertex) const {
    return vertex < keys.in_shared ? atomicOr(keys.shared + vertex, Key{0}) : __ldcg(keys.global + vertex);
  }

  /// The vertex stops waiting. A strip's key starts afresh.
  __device__ Fan<T> take(std::uint32_t vertex) const {
    const auto reset = [&](Key* key) {
      return width == 1 ? atomicAnd(key, ~Key{1}) : atomicExch(key, unseen);
    };
    const std::int64_t first = __ldg(arcs.offsets + vertex);
    const auto count = static_cast<std::uint32_t>(__ldg(arcs.offsets + vertex + 1) - first);
    const Key key = vertex < keys.in_shared ? reset(keys.shared + vertex) : reset(keys.global + vertex);
    if constexpr (width > 1) fence_block();
    return {first, count, vertex, apsp::distance_of<T>(key)};
  }

  __device__ Fan<T> take_all(std::uint32_t size, std::uint32_t group, std::uint32_t groups) const {
    const std::uint64_t place = std::uint64_t{groups} * this_lane() + group;
    return place < size ? take(queue[place]) : Fan<T>{};
  }

  /// A lane takes the nearest of its vertices, if that is near enough, and passes the others on.
  __device__ Fan<T> take_nearest(std::uint32_t size, std::uint32_t group, std::uint32_t groups,
                                 int wanted) const {
    const auto place = [&](int i) { return std::uint64_t{groups} * (i * warp_size + this_lane()) + group; };
    std::uint32_t vertices[most_each];
    Key seen[most_each];
#pragma unroll
    for (int i = 0; i < most_each; ++i) vertices[i] = place(i) < size ? queue[place(i)] : 0;
#pragma unroll
    for (int i = 0; i < most_each; ++i) seen[i] = place(i) < size ? key_of(vertices[i]) : no_offer;
    Key least = min(nth_least(seen[0], wanted), no_offer - 1) + 1;
    int nearest = -1;
    std::uint32_t vertex = 0;
#pragma unroll
    for (int i = 0; i < most_each; ++i) {
      if (seen[i] >= least) continue;
      least = seen[i];
      nearest = i;
      vertex = vertices[i];
    }
    const Fan<T> fan = nearest >= 0 ? take(vertex) : Fan<T>{};
    append(next_queue, next_size, vertices, [&](int i) { return seen[i] != no_offer && i != nearest; });
    return fan;
  }

  /// Lays the lanes' fans end to end, and shares their arcs out evenly.
  __device__ void expand(Fan<T> fan) const {
    __syncwarp();
    if (pace.has_hubs) put_hubs_by(fan);
    const std::uint32_t end = sum_through_lane(fan.count);
    const std::int64_t origin = fan.first - (end - fan.count);
    const std::uint32_t total = __shfl_sync(all_lanes, end, warp_size - 1);
    for (std::uint32_t done = 0; done < total; done += chunk) {
      const auto step_at = [&](std::uint32_t i) {
        i += done;
        int owner = 0;
        for (int half = warp_size / 2; half > 0; half /= 2) {
          if (__shfl_sync(all_lanes, end, owner + half - 1) <= i) owner += half;
        }
        const std::int64_t arc = __shfl_sync(all_lanes, origin, owner) + i;
        const std::uint32_t vertex = width > 1 ? __shfl_sync(all_lanes, fan.vertex, owner) : 0;
        return Step{i < total ? arc : -1, vertex, __shfl_sync(all_lanes, fan.distance, owner)};
      };
      if constexpr (depth > 1) {
        if (total - done <= warp_size) return relax<1>(step_at);
        if (total - done <= 2 * warp_size) return relax<2>(step_at);
      }
      relax<depth>(step_at);
    }
  }

  /// Empties the long fans. The warp itself expands those that find no room.
  __device__ void put_hubs_by(Fan<T>& fan) const {
    if (fan.count > pace.hub_degree) {
      if (const std::uint32_t place = atomicAdd(hubs.count, 1); place < hubs.room()) {
        hubs.fans[place] = fan;
        fan.count = 0;
      }
    }
    for (std::uint32_t left = __ballot_sync(all_lanes, fan.count > pace.hub_degree); left != 0;
         left &= left - 1) {
      const int lane = first_lane(left);
      expand_part({__shfl_sync(all_lanes, fan.first, lane), __shfl_sync(all_lanes, fan.count, lane),
                   __shfl_sync(all_lanes, fan.vertex, lane), __shfl_sync(all_lanes, fan.distance, lane)},
                  0, 1);
    }
    if (fan.count > pace.hub_degree) fan.count = 0;
  }

  /// Takes chunk `turn` of a fan, and every `turns`-th after it. Returns the warp's turn in the next fan.
  __device__ std::uint32_t expand_part(const Fan<T> fan, std::uint32_t turn, std::uint32_t turns) const {
    const std::uint32_t chunks = (fan.count - 1) / chunk + 1;
    for (; turn < chunks; turn += turns) {
      const std::uint32_t left = fan.count - turn * chunk;
      relax<depth>([&](std::uint32_t i) {
        return Step{i < left ? fan.first + turn * chunk + i : -1, fan.vertex, fan.distance};
      });
    }
    return turn - chunks;
  }

  /// Relaxes `step_at(i)` for `steps` values of i in each lane.
  template <int steps, class StepAt>
  __device__ void relax(StepAt step_at) const {
    std::uint32_t vertices[steps];
    Key offers[steps];
    Key olds[steps];
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      // A lane with no arc reads the first, which saves a branch.
      const auto [arc, from, distance] = step_at(i * warp_size + this_lane());
      vertices[i] = __ldg(arcs.neighbours + max(arc, std::int64_t{0}));
      const T weight = __ldg(static_cast<const T*>(arcs.weights) + max(arc, std::int64_t{0}));
      offers[i] = arc < 0 ? no_offer : apsp::waiting_key<T>(distance + weight);
      if constexpr (width > 1) {
        const bool shrank = lines.relax(arc < 0 ? vertices[i] : from, vertices[i], weight,
                                        count_lanes(__ballot_sync(all_lanes, arc >= 0)));
        offers[i] = shrank ? min(offers[i], unseen - 1) : no_offer;
      }
    }
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      const bool peeks = width == 1 && pace.peeks && offers[i] < unseen && vertices[i] >= keys.in_shared;
      olds[i] = peeks ? __ldcg(keys.global + vertices[i]) : unseen;
    }
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      if (offers[i] < olds[i]) olds[i] = offer(vertices[i], offers[i]);
    }
    append(next_queue, next_size, vertices, [&](int i) { return apsp::starts_waiting(olds[i], offers[i]); });
    if (width > 1 || reached == nullptr) return;
    append(reached, reached_size, vertices, [&](int i) { return olds[i] == unseen && offers[i] < unseen; });
  }
};

}  // namespace warpfit::on_gpu
