// A block for each search. It keeps as many keys as fit, and the heads of its queues, in shared memory.
#pragma once

#include <memory>

#include "apsp/relax/round.cuh"

namespace warpfit::on_gpu {

constexpr int most_block_threads = 1024;

/// A round whose queue is longer than this for each thread has enough in flight to hide global memory.
constexpr int queued_for_each = 2;

/// A round reads one, fills the next and clears the third, so that one barrier serves.
struct RoundCounters {
  std::uint32_t queued[3];
  std::uint32_t hubs[3];
};

template <class T>
struct Searches {
  apsp::Arcs arcs;
  Pace pace;
  apsp::Key<T> unseen;
  std::uint32_t vertices;
  std::uint32_t shared_keys;
  apsp::Key<T>* keys;    ///< For each block, those that are not shared. Between searches all are `unseen`.
  std::uint32_t* lists;  ///< Two queues for each block and, with a limit, the vertices that it has reached.

  __device__ std::uint32_t* list(int which) const {
    return lists + (std::int64_t{which} * gridDim.x + blockIdx.x) * vertices;
  }

  /// Lays out the block's memory, and clears its shared keys.
  template <int width = 1>
  __device__ Round<T, width> first_round() const {
    extern __shared__ std::uint64_t shared[];
    auto* const fans = reinterpret_cast<Fan<T>*>(shared);
    const std::uint32_t head = queued_for_each * blockDim.x;
    auto* const heads = reinterpret_cast<std::uint32_t*>(fans + Hubs<T>::room());
    auto* const near_keys = reinterpret_cast<apsp::Key<T>*>(heads + 2 * head);
    for (std::uint32_t i = threadIdx.x; i < shared_keys; i += blockDim.x) near_keys[i] = unseen;
    apsp::Key<T>* const far_keys = keys + std::int64_t{blockIdx.x} * (vertices - shared_keys) - shared_keys;
    return {.arcs = arcs,
            .pace = pace,
            .unseen = unseen,
            .keys = {near_keys, far_keys, shared_keys},
            .queue = {heads, list(0), head},
            .next_queue = {heads + head, list(1), head},
            .hubs = {fans}};
  }
};

/// The first threads, up to `sources`, each bring a source.
template <class T, int width>
__device__ void search(Round<T, width> round, int sources, std::uint32_t source) {
  __shared__ RoundCounters counters;
  __syncthreads();
  if (threadIdx.x < warp_size) {
    const std::uint32_t starts = __ballot_sync(all_lanes, this_lane() < sources && round.start_at(source));
    each_lane_of(starts, [&](int, int rank) { round.queue[rank] = source; });
    if (threadIdx.x == 0) counters = {{static_cast<std::uint32_t>(count_lanes(starts)), 0, 0}, {0, 0, 0}};
  }
  __syncthreads();
  for (int now = 0, next = 1, last = 2; counters.queued[now] != 0;) {
    if (threadIdx.x == 0) counters.queued[last] = counters.hubs[last] = 0;
    round.next_size = &counters.queued[next];
    round.hubs.count = &counters.hubs[next];
    round.run(counters.queued[now], threadIdx.x / warp_size, blockDim.x / warp_size);
    round.turn_queues();
    std::swap(now, next);
    std::swap(next, last);
    __syncthreads();
  }
}

/// The memory of every block's search, and the launches that use it.
template <class T>
class BlockSearches {
 public:
  BlockSearches(const apsp::Problem& problem, Pace pace, BlockTeams teams) : teams_(teams) {
    using Key = apsp::Key<T>;
    const std::int64_t vertices = problem.graph.vertices;
    const std::int64_t far_keys = teams.blocks * (vertices - teams.shared_keys);
    memory_ = std::make_shared<const Buffer>(
        far_keys * sizeof(Key) + teams.blocks * vertices * list_bytes(problem), Memory::device);
    Key* const keys = memory_->template as<Key>().data;
    searches_ = {problem.graph.out(Memory::device),
                 pace,
                 apsp::unseen_key<T>(problem.limit),
                 static_cast<std::uint32_t>(vertices),
                 teams.shared_keys,
                 keys,
                 reinterpret_cast<std::uint32_t*>(keys + far_keys)};
    clear_keys(problem.stream, keys, far_keys, searches_.unseen);
  }

  [[nodiscard]] std::size_t bytes() const { return memory_->bytes(); }

  /// A function of a block and an `Output`, which keeps the memory alive.
  template <class Output>
  auto launcher(void (*function)(Searches<T>, const std::uint32_t*, std::int64_t, Output)) const {
    const int shared_bytes = shared_bytes_before_keys(teams_.threads) + teams_.shared_keys * sizeof(T);
    const gpu::Kernel kernel(reinterpret_cast<const void*>(function),
                             {teams_.blocks, teams_.threads, shared_bytes});
    return [memory = memory_, searches = searches_, kernel](apsp::Block block, Output output) mutable {
      void* arguments[]{&searches, static_cast<void*>(&block.sources), &block.count, &output};
      kernel.launch(arguments, block.stream);
    };
  }

 private:
  BlockTeams teams_;
  std::shared_ptr<const Buffer> memory_;
  Searches<T> searches_;
};

}  // namespace warpfit::on_gpu
