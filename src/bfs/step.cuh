// One step of a search on the GPU, from one barrier of the whole team to the next.
//
// A step pulls one level, or pushes a run of them. In a run the frontier is shared among as many blocks as it
// deserves, and each keeps what it finds. They then tell each other only how much that is, in one word, and
// touch nothing else of each other's but levels, by atomics that have returned by then: their meeting needs
// no fence, and the next edges load while they wait. A block alone needs no meeting at all. The run ends when
// poor sharing has cost some block as much as sharing anew would.
#pragma once

#include <cuda/atomic>

#include "bfs/policy.cuh"
#include "bfs/pull.cuh"
#include "bfs/push.cuh"
#include "primitives/rounds.cuh"

namespace warpfit::on_gpu::bfs {

enum class Kept : std::uint8_t { in_queue, in_levels, in_sources };

/// What one step leaves for the next.
struct alignas(32) Progress {
  Fill frontier;
  Kept kept;
  uint32_t level;       ///< Of the frontier.
  uint32_t unexplored;  ///< The edges of the frontier and of all vertices beyond it.
  uint32_t first;       ///< The frontier's place in the team's queue, which no vertex enters twice.
};

/// Steps take three in turn: they read one, write the next, and clear the third.
struct alignas(128) Board {
  Progress progress;

  /// Running sums of what blocks report. With two in turn, none is added to while a block still waits on it.
  struct alignas(128) {
    unsigned long long sum;
  } tallies[2];
};

/// Most searches have few sources, which then travel with the launch.
struct Sources {
  uint32_t count;
  uint32_t few[16];
  const uint32_t* many;

  __device__ uint32_t operator[](uint32_t i) const { return many != nullptr ? many[i] : few[i]; }
};

template <bool with_parents>
struct Step {
  static constexpr int most_threads = 1024;
  static constexpr int least_blocks = 1;

  static constexpr int shared_bytes(int threads) {
    return 2 * Queue<with_parents>::capacity(threads) * sizeof(Entry<with_parents>);
  }

  __device__ bool operator()(Barrier, uint32_t round) const;

  Searched graph;
  uint32_t edges;
  Policy policy;
  Sources sources;
  uint32_t depth_limit;
  Board* boards;
  Entry<with_parents>* queue;
};

/// One block's part in a run of pushes.
template <bool with_parents>
class Run {
 public:
  __device__ Run(const Step<with_parents>& step, const Progress& start, Board& next, uint32_t blocks)
      : step_(step),
        next_(next),
        blocks_(blocks),
        level_(start.level),
        unexplored_(start.unexplored),
        first_(start.first + start.frontier.lists()),
        edges_(start.frontier.edges()) {
    if (threadIdx.x == 0) *found().fill = {};
    __syncthreads();
  }

  __device__ void start_at_sources() {
    for (std::int64_t first = std::int64_t{blockIdx.x} * blockDim.x; first < step_.sources.count;
         first += blocks_ * blockDim.x) {
      const bool has_one = first + threadIdx.x < step_.sources.count;
      const uint32_t source = has_one ? step_.sources[first + threadIdx.x] : 0;
      if (has_one) atomicExch(step_.graph.levels + source, 0);
      const Extent list = has_one ? step_.graph.out.of(source) : Extent{};
      settle(found().append({list}, {source}));
    }
    __threadfence();
    __syncthreads();
  }

  __device__ void start_at_levels() {
    const Searched& graph = step_.graph;
    const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
    for (std::int64_t first = this_thread(); first - threadIdx.x < graph.vertices;
         first += most_at_once * threads) {
      uint32_t vertices[most_at_once];
      uint32_t levels[most_at_once];
      Extent lists[most_at_once];
#pragma unroll
      for (int k = 0; k < most_at_once; ++k) {
        vertices[k] = first + k * threads;
        levels[k] = first + k * threads < graph.vertices ? __ldcg(graph.levels + vertices[k]) : unreached;
      }
#pragma unroll
      for (int k = 0; k < most_at_once; ++k) {
        if (levels[k] == level_) lists[k] = graph.onward(vertices[k]);
      }
      settle(found().append(lists, vertices));
    }
  }

  /// Pushes this block's share of the team's queue, a tile of entries at a time.
  __device__ void start_at_queue(const Progress& start) {
    const Entry<with_parents>* entries = step_.queue + start.first;
    const uint32_t count = start.frontier.lists();
    const uint32_t share = (edges_ - 1) / blocks_ + 1;
    const auto bound = [&](uint32_t block) {
      return static_cast<uint32_t>(min(std::uint64_t{share} * block, std::uint64_t{edges_}));
    };
    Extent mine{bound(blockIdx.x), bound(blockIdx.x + 1)};
    advance();
    if (mine.size() == 0) return;
    for (uint32_t first = near_entry_of(entries, count, mine.begin); mine.size() > 0; first += blockDim.x) {
      const uint32_t lists = min(count - first, blockDim.x);
      const uint32_t end =
          first + lists < count ? min(entries[first + lists].first_edge, mine.end) : mine.end;
      if (threadIdx.x < lists) pushed().entries[threadIdx.x] = entries[first + threadIdx.x];
      __syncthreads();
      push(lists, {mine.begin, end});
      mine.begin = end;
    }
  }

  /// Pushes what the block has found, and what it finds from that, for as long as all blocks agree to.
  __device__ void go_on() {
    __shared__ uint32_t verdict;  // The edges of all blocks, or none if the run ends.
    while (true) {
      const Fill mine = *found().fill;
      const bool is_light = mine.edges() <= blockDim.x;
      const bool has_edges = is_light && warp_has_any(mine.edges());
      Taken<1> taken;
      if (threadIdx.x == blockDim.x - 1) {
        *pushed().fill = {};
        verdict = meet(mine.edges());
      }
      if (has_edges) taken = take<1>(step_.graph, found().entries, mine.lists(), {0, mine.edges()});
      __syncthreads();
      edges_ = verdict;
      if (edges_ == 0) return;
      turn_ ^= 1;
      advance();
      if (is_light) {
        if (has_edges) claim(step_.graph, taken, level_, found());
        __syncthreads();
      } else {
        push(mine.lists(), {0, mine.edges()});
      }
    }
  }

  __device__ void finish() {
    spill();
    if (this_thread() != 0) return;
    next_.progress.level = level_;
    next_.progress.unexplored = unexplored_;
    next_.progress.first = first_;
  }

 private:
  [[nodiscard]] __device__ static Queue<with_parents> queue(uint32_t turn) {
    __shared__ Fill fills[2];
    return {shared_room<Entry<with_parents>>() + turn * Queue<with_parents>::capacity(blockDim.x),
            fills + turn};
  }
  [[nodiscard]] __device__ Queue<with_parents> found() const { return queue(turn_); }
  [[nodiscard]] __device__ Queue<with_parents> pushed() const { return queue(turn_ ^ 1); }

  __device__ void advance() {
    ++level_;
    unexplored_ -= edges_;
  }

  __device__ void spill() {
    found().spill(step_.queue + first_, &next_.progress.frontier);
    regret_ = INFINITY;  // The frontier is now in two places.
  }

  __device__ void settle(bool crowded) {
    if (__syncthreads_or(crowded) != 0) spill();
  }

  __device__ void push(uint32_t lists, Extent edges) {
    const Searched& graph = step_.graph;
    if (edges.size() <= blockDim.x) {
      return settle(warp_has_any(edges.size()) &&
                    claim(graph, take<1>(graph, pushed().entries, lists, edges), level_, found()));
    }
    for (; edges.begin < edges.end; edges.begin += most_at_once * blockDim.x) {
      settle(claim(graph, take<most_at_once>(graph, pushed().entries, lists, edges), level_, found()));
    }
  }

  /// One thread speaks for the block.
  __device__ uint32_t meet(uint32_t own_edges) {
    constexpr unsigned long long arrival = 1ULL << 32;
    constexpr unsigned long long veto = 1ULL << 48;
    const float loss =
        Policy::level_cost(blocks_, own_edges) - Policy::least_level_cost(blocks_ > 1 ? edges_ : own_edges);
    regret_ = fmaxf(0, regret_ + loss);
    unsigned long long total = own_edges + arrival + (regret_ > Policy::sharing_cost ? veto : 0);
    if (blocks_ > 1) {
      const cuda::atomic_ref<unsigned long long, cuda::thread_scope_device> sum(next_.tallies[turn_].sum);
      unsigned long long now = sum.fetch_add(total, cuda::memory_order_relaxed) + total;
      while ((now - sum_before_) % veto / arrival != blocks_) now = sum.load(cuda::memory_order_relaxed);
      total = now - sum_before_;
      sum_before_ = other_sum_;
      other_sum_ = now;
    }
    const auto edges = static_cast<uint32_t>(total);
    const bool ends = total >= veto || level_ >= step_.depth_limit ||
                      step_.policy.pulls(level_, edges, unexplored_, step_.graph.vertices);
    return ends ? 0 : edges;
  }

  const Step<with_parents>& step_;
  Board& next_;
  uint32_t blocks_;
  uint32_t level_;  ///< Of the vertices that are being found.
  uint32_t unexplored_;
  uint32_t first_;
  uint32_t edges_;  ///< Of the last frontier whose size is known.
  uint32_t turn_ = 0;
  float regret_ = 0;
  unsigned long long sum_before_ = 0;
  unsigned long long other_sum_ = 0;
};

template <bool with_parents>
__device__ void clear(const Step<with_parents>& step) {
  for (std::int64_t vertex = this_thread(); vertex < step.graph.vertices; vertex += gridDim.x * blockDim.x) {
    step.graph.levels[vertex] = unreached;
    if (with_parents) step.graph.parents[vertex] = unreached;
  }
  if (this_thread() == 0)
    step.boards[1].progress = {Fill::of(0, step.sources.count), Kept::in_sources, 0, step.edges, 0};
}

template <bool with_parents>
__device__ void pull(const Searched& graph, const Progress& start, Progress& next) {
  __shared__ uint32_t edges;
  if (threadIdx.x == 0) edges = 0;
  __syncthreads();
  const uint32_t warp_edges = Pull<with_parents>(graph, start.level + 1, shared_room<uint32_t>()).run();
  if (this_lane() == 0) atomicAdd(&edges, warp_edges);
  __syncthreads();
  if (threadIdx.x == 0) next.frontier.add(Fill::of(0, edges));
  if (this_thread() != 0) return;
  next.kept = Kept::in_levels;
  next.level = start.level + 1;
  next.unexplored = start.unexplored - start.frontier.edges();
  next.first = start.first + start.frontier.lists();
}

template <bool with_parents>
__device__ bool Step<with_parents>::operator()(Barrier, uint32_t round) const {
  Board& next = boards[(round + 1) % 3];
  if (this_thread() == 0) {
    Board& third = boards[(round + 2) % 3];
    third.progress = {};
    for (auto& tally : third.tallies) tally.sum = 0;
  }
  if (round == 0) {
    clear(*this);
    return true;
  }
  const Progress start = boards[round % 3].progress;
  const uint32_t frontier_edges = start.frontier.edges();
  if (frontier_edges == 0 || (start.level >= depth_limit && start.kept != Kept::in_sources)) return false;
  if (policy.pulls(start.level, frontier_edges, start.unexplored, graph.vertices)) {
    pull<with_parents>(graph, start, next.progress);
    return true;
  }
  const uint32_t blocks = start.kept == Kept::in_levels ? gridDim.x : Policy::blocks_for(frontier_edges);
  if (blockIdx.x >= blocks) return true;
  Run<with_parents> run(*this, start, next, blocks);
  if (start.kept == Kept::in_sources) run.start_at_sources();
  if (start.kept == Kept::in_levels) run.start_at_levels();
  if (start.kept == Kept::in_queue) run.start_at_queue(start);
  if (policy.keeps) run.go_on();
  run.finish();
  return true;
}

}  // namespace warpfit::on_gpu::bfs
