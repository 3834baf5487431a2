// What a round of a search on the GPU is made of.
#pragma once

#include "apsp/relax/key.hpp"
#include "core/side.hpp"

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
  std::uint32_t vertex;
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

/// Adds each lane's `vertices[i]` for which `joins(i)`, with one atomic for the warp.
template <class List, int steps, class Joins>
__device__ void append(const List& list, std::uint32_t* size, const std::uint32_t (&vertices)[steps],
                       Joins joins) {
  std::uint32_t lanes[steps];
  int count = 0;
#pragma unroll
  for (int i = 0; i < steps; ++i) count += count_lanes(lanes[i] = __ballot_sync(all_lanes, joins(i)));
  if (count == 0) return;
  std::uint32_t first = this_lane() == 0 ? atomicAdd(size, count) : 0;
  first = __shfl_sync(all_lanes, first, 0);
#pragma unroll
  for (int i = 0; i < steps; ++i) {
    each_lane_of(lanes[i], [&](int, int rank) { list[first + rank] = vertices[i]; });
    first += count_lanes(lanes[i]);
  }
}

/// The `wanted`-th least of the warp's keys.
template <class Key>
__device__ Key nth_least(Key key, int wanted) {
  Key enough = ~Key{0};
  for (std::uint32_t pivots = all_lanes; pivots != 0;) {
    const Key pivot = __shfl_sync(all_lanes, key, first_lane(pivots));
    const std::uint32_t up_to = __ballot_sync(all_lanes, key <= pivot);
    if (count_lanes(up_to) < wanted) {
      pivots &= ~up_to;
    } else {
      enough = pivot;
      pivots &= __ballot_sync(all_lanes, key < pivot);
    }
  }
  return enough;
}

template <class Key>
void clear_keys(Stream stream, Key* keys, std::int64_t count, Key unseen) {
  for_each(stream, count, [=] __device__(std::int64_t i) { keys[i] = unseen; });
}

}  // namespace warpfit::on_gpu
