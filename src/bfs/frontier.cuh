// A frontier on the GPU: a queue of lists of neighbours, in which each list knows how many edges come before
// it.
//
// One atomic addition reserves both a list's place and its edges, so the numbers of the edges ascend along
// the queue with no scan. Any thread can then find any edge, and a round is shared out by edges, however
// skewed the degrees. A block keeps what it finds in shared memory, and spills it to the team's queue only to
// share it anew.
#pragma once

#include <cstdint>

#include "bfs/ways.hpp"
#include "primitives/lanes.cuh"

namespace warpfit::on_gpu::bfs {

using std::uint32_t;

/// The lists in a queue and their edges, in one word.
struct Fill {
  unsigned long long word;

  __device__ static Fill of(uint32_t lists, uint32_t edges) {
    return {static_cast<unsigned long long>(lists) << 32 | edges};
  }
  [[nodiscard]] __device__ uint32_t lists() const { return word >> 32; }
  [[nodiscard]] __device__ uint32_t edges() const { return static_cast<uint32_t>(word); }

  /// Returns what there was before.
  __device__ Fill add(Fill more) { return {atomicAdd(&word, more.word)}; }
};

template <bool with_parents>
struct alignas(8) Entry {
  uint32_t first_edge;
  uint32_t first_place;  ///< In the graph's lists.
};

template <>
struct Entry<true> {
  uint32_t first_edge;
  uint32_t first_place;
  uint32_t vertex;
};

struct Extent {
  uint32_t begin = 0;
  uint32_t end = 0;

  [[nodiscard]] __device__ uint32_t size() const { return end - begin; }
};

/// Lists with offsets of 32 bits.
struct NarrowLists {
  const uint32_t* offsets;
  const uint32_t* list;

  [[nodiscard]] __device__ Extent of(uint32_t vertex) const {
    return {__ldg(offsets + vertex), __ldg(offsets + vertex + 1)};
  }
  __device__ uint32_t operator[](uint32_t place) const { return __ldg(list + place); }
};

/// What every part of a search reads and writes.
struct Searched {
  uint32_t vertices;
  NarrowLists out;
  NarrowLists in;
  const uint32_t* likely;
  const bool* is_terminal;
  uint32_t* levels;
  uint32_t* parents;

  /// The edges that a route may take from a vertex that is not its source.
  [[nodiscard]] __device__ Extent onward(uint32_t vertex) const {
    return is_terminal != nullptr && is_terminal[vertex] ? Extent{} : out.of(vertex);
  }
};

/// A block's queue, in shared memory. It is crowded with more lists than threads, and until then has room for
/// `most_at_once` more from each thread.
template <bool with_parents>
struct Queue {
  using Entry = bfs::Entry<with_parents>;

  static constexpr int capacity(int threads) { return (most_at_once + 1) * threads; }

  /// A whole warp adds the lists that are not empty. Returns whether that has crowded the queue.
  template <int count>
  __device__ bool append(const Extent (&lists)[count], const uint32_t (&vertices)[count]) const {
    uint32_t lists_before = 0;
    uint32_t warp_lists = 0;
    uint32_t edges = 0;
    for (const Extent& list : lists) {
      const uint32_t having = __ballot_sync(all_lanes, list.size() > 0);
      lists_before += __popc(having & ((1U << this_lane()) - 1));
      warp_lists += __popc(having);
      edges += list.size();
    }
    if (warp_lists == 0) return false;
    const uint32_t edges_through = sum_through_lane(edges);
    Fill before{};
    if (this_lane() == warp_size - 1) before = fill->add(Fill::of(warp_lists, edges_through));
    before.word = __shfl_sync(all_lanes, before.word, warp_size - 1);

    Entry* to = entries + before.lists() + lists_before;
    uint32_t edge = before.edges() + edges_through - edges;
#pragma unroll
    for (int k = 0; k < count; ++k) {
      if (lists[k].size() == 0) continue;
      Entry entry{edge, lists[k].begin};
      if constexpr (with_parents) entry.vertex = vertices[k];
      *to++ = entry;
      edge += lists[k].size();
    }
    return before.lists() + warp_lists > blockDim.x;
  }

  /// The whole block moves its lists to the end of the team's queue. It must have met since the last
  /// `append`.
  __device__ void spill(Entry* team_entries, Fill* team_fill) const {
    __shared__ Fill before;
    const Fill mine = *fill;
    if (mine.word == 0) return;
    if (threadIdx.x == 0) before = team_fill->add(mine);
    __syncthreads();
    for (uint32_t i = threadIdx.x; i < mine.lists(); i += blockDim.x) {
      Entry entry = entries[i];
      entry.first_edge += before.edges();
      team_entries[before.lists() + i] = entry;
    }
    if (threadIdx.x == 0) *fill = {};
    __syncthreads();
  }

  Entry* entries;
  Fill* fill;
};

/// The whole block finds an entry that is at most half a block before the one that holds `edge`.
template <class Entry>
__device__ uint32_t near_entry_of(const Entry* entries, uint32_t count, uint32_t edge) {
  constexpr uint32_t probes =
      128;  // More would queue in the multiprocessor for longer than another step takes.
  uint32_t first = 0;
  while (count > blockDim.x / 2) {
    const uint32_t stride = (count - 1) / probes + 1;
    const uint32_t mine = threadIdx.x * stride;
    const bool is_before = threadIdx.x < probes && mine < count && entries[first + mine].first_edge <= edge;
    const uint32_t skipped = (__syncthreads_count(is_before) - 1) * stride;
    first += skipped;
    count = min(stride, count - skipped);
  }
  return first;
}

}  // namespace warpfit::on_gpu::bfs
