// One round of a search on the GPU.
//
// The waiting vertices are in a queue. Each warp takes 32 from all over it, expands the nearest of those and
// passes the rest on to the next round's queue. That expands about the nearest share of the whole (after the
// rho-stepping of Dong, Gu, Sun and Zhang), with no threshold to agree on and so one barrier a round. The
// nearest of all is always expanded. A vertex is in a queue at most once, so queues never overflow.
#pragma once

#include <utility>

#include "apsp/relax/key.hpp"
#include "apsp/relax/teams.cuh"
#include "primitives/lanes.cuh"

namespace warpfit::on_gpu {

/// An array whose first elements are in shared memory.
template <class T>
struct Split {
  T* shared;
  T* global;
  std::uint32_t in_shared;

  __device__ T& operator[](std::uint32_t i) const { return i < in_shared ? shared[i] : global[i]; }
};

/// The arcs of an expanded vertex.
template <class T>
struct Fan {
  std::int64_t first;
  std::uint32_t count;
  T distance;
};

/// The long fans that a block has put by in this round.
template <class T>
struct Hubs {
  Fan<T>* fans;
  std::uint32_t* count;

  static constexpr int threads_for_each = 16;
  static constexpr int bytes_for(int threads) { return threads / threads_for_each * sizeof(Fan<T>); }
  __device__ static std::uint32_t room() { return blockDim.x / threads_for_each; }
};

/// Gives each of a warp's `count` newcomers a place in a list. The first is returned.
__device__ inline std::uint32_t reserve(std::uint32_t* size, int count) {
  std::uint32_t first = 0;
  if (this_lane() == 0) first = atomicAdd(size, count);
  return __shfl_sync(all_lanes, first, 0);
}

/// The lanes of `lanes` with the `wanted` least keys, and all that tie with the last of those.
template <class Key>
__device__ std::uint32_t least_lanes(std::uint32_t lanes, Key key, int wanted) {
  std::uint32_t enough = lanes;
  for (std::uint32_t pivots = lanes; pivots != 0;) {
    const Key pivot = __shfl_sync(all_lanes, key, first_lane(pivots));
    const std::uint32_t up_to = lanes & __ballot_sync(all_lanes, key <= pivot);
    if (count_lanes(up_to) < wanted) {
      pivots &= ~up_to;
    } else {
      enough = up_to;
      pivots &= __ballot_sync(all_lanes, key < pivot);
    }
  }
  return enough;
}

template <class Key>
void clear_keys(Stream stream, Key* keys, std::int64_t count, Key unseen) {
  for_each(stream, count, [=] __device__(std::int64_t i) { keys[i] = unseen; });
}

template <class T>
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

  /// Every thread of the team calls it. `hubs.count` must be 0.
  __device__ void run(std::uint32_t size, std::uint32_t warp, std::uint32_t warps) const {
    const std::uint32_t full = (size - 1) / warp_size + 1;
    const bool takes_all = size <= pace.width;
    const std::uint32_t groups = takes_all ? max(full, min(warps, (size - 1) / pace.per_warp + 1)) : full;
    const int wanted = takes_all ? warp_size : max(pace.least_taken, static_cast<int>(pace.width / full));
    for (std::uint32_t group = warp; group < groups; group += warps) {
      const std::uint64_t place = std::uint64_t{groups} * this_lane() + group;
      expand(take(place < size, place, wanted));
    }
    if (!pace.has_hubs) return;
    __syncthreads();
    const std::uint32_t block_warps = blockDim.x / warp_size;
    std::uint32_t turn = threadIdx.x / warp_size;
    for (std::uint32_t i = 0, end = min(*hubs.count, hubs.room()); i < end; ++i) {
      turn = expand_part(hubs.fans[i], turn, block_warps);
    }
  }

  __device__ void turn_queues() { std::swap(queue, next_queue); }

 private:
  /// Each lane has so many arcs in flight.
  static constexpr int depth = 4;
  static constexpr std::uint32_t chunk = depth * warp_size;
  static constexpr Key no_offer = ~Key{0};

  struct Step {
    std::int64_t arc;  ///< Negative for none.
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

  /// Takes the warp's nearest vertices off the queue. The other lanes get an empty fan.
  __device__ Fan<T> take(bool has_vertex, std::uint32_t place, int wanted) const {
    const std::uint32_t vertex = has_vertex ? queue[place] : 0;
    const std::uint32_t lanes = __ballot_sync(all_lanes, has_vertex);
    std::uint32_t taken = lanes;
    if (wanted < count_lanes(lanes)) {
      taken = least_lanes(lanes, has_vertex ? key_of(vertex) : no_offer, wanted);
    }
    Fan<T> fan{};
    if ((taken >> this_lane() & 1) != 0) {
      fan.first = __ldg(arcs.offsets + vertex);
      fan.count = static_cast<std::uint32_t>(__ldg(arcs.offsets + vertex + 1) - fan.first);
      fan.distance = apsp::distance_of<T>(vertex < keys.in_shared ? atomicAnd(keys.shared + vertex, ~Key{1})
                                                                  : atomicAnd(keys.global + vertex, ~Key{1}));
    }
    if (const std::uint32_t kept = lanes & ~taken; kept != 0) {
      const std::uint32_t first = reserve(next_size, count_lanes(kept));
      each_lane_of(kept, [&](int, int rank) { next_queue[first + rank] = vertex; });
    }
    return fan;
  }

  /// Lays the lanes' fans end to end, and shares their arcs out evenly.
  __device__ void expand(Fan<T> fan) const {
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
        return Step{i < total ? arc : -1, __shfl_sync(all_lanes, fan.distance, owner)};
      };
      if (total - done <= warp_size) return relax<1>(step_at);
      if (total - done <= 2 * warp_size) return relax<2>(step_at);
      relax<depth>(step_at);
    }
  }

  /// Empties the long fans. The warp itself expands those that find no room.
  __device__ void put_hubs_by(Fan<T>& fan) const {
    if (fan.count > hub_degree) {
      if (const std::uint32_t place = atomicAdd(hubs.count, 1); place < hubs.room()) {
        hubs.fans[place] = fan;
        fan.count = 0;
      }
    }
    for (std::uint32_t left = __ballot_sync(all_lanes, fan.count > hub_degree); left != 0; left &= left - 1) {
      const int lane = first_lane(left);
      expand_part({__shfl_sync(all_lanes, fan.first, lane), __shfl_sync(all_lanes, fan.count, lane),
                   __shfl_sync(all_lanes, fan.distance, lane)},
                  0, 1);
    }
    if (fan.count > hub_degree) fan.count = 0;
  }

  /// Takes chunk `turn` of a fan, and every `turns`-th after it. Returns the warp's turn in the next fan.
  __device__ std::uint32_t expand_part(const Fan<T> fan, std::uint32_t turn, std::uint32_t turns) const {
    const std::uint32_t chunks = (fan.count - 1) / chunk + 1;
    for (; turn < chunks; turn += turns) {
      const std::uint32_t left = fan.count - turn * chunk;
      relax<depth>(
          [&](std::uint32_t i) { return Step{i < left ? fan.first + turn * chunk + i : -1, fan.distance}; });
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
      const auto [arc, distance] = step_at(i * warp_size + this_lane());
      vertices[i] = __ldg(arcs.neighbours + max(arc, std::int64_t{0}));
      const T weight = __ldg(static_cast<const T*>(arcs.weights) + max(arc, std::int64_t{0}));
      offers[i] = arc < 0 ? no_offer : apsp::waiting_key<T>(distance + weight);
    }
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      const bool peeks = pace.peeks && offers[i] < unseen && vertices[i] >= keys.in_shared;
      olds[i] = peeks ? __ldcg(keys.global + vertices[i]) : unseen;
    }
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      if (offers[i] < olds[i]) olds[i] = offer(vertices[i], offers[i]);
    }
    append(next_queue, next_size, vertices, [&](int i) { return apsp::starts_waiting(olds[i], offers[i]); });
    if (reached == nullptr) return;
    append(reached, reached_size, vertices, [&](int i) { return olds[i] == unseen && offers[i] < unseen; });
  }

  template <class List, int steps, class Joins>
  __device__ static void append(const List& list, std::uint32_t* size, const std::uint32_t (&vertices)[steps],
                                Joins joins) {
    std::uint32_t lanes[steps];
    int count = 0;
#pragma unroll
    for (int i = 0; i < steps; ++i) count += count_lanes(lanes[i] = __ballot_sync(all_lanes, joins(i)));
    if (count == 0) return;
    std::uint32_t first = reserve(size, count);
#pragma unroll
    for (int i = 0; i < steps; ++i) {
      each_lane_of(lanes[i], [&](int, int rank) { list[first + rank] = vertices[i]; });
      first += count_lanes(lanes[i]);
    }
  }
};

}  // namespace warpfit::on_gpu
