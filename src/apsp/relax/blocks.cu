// A block for each source. It keeps as many keys as fit, and the heads of its queues, in shared memory.
#include <cmath>
#include <memory>
#include <string>

#include "apsp/relax/pairs.hpp"
#include "apsp/relax/round.cuh"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;

constexpr int most_threads = 1024;

/// A round whose queue is longer than this for each thread has enough in flight to hide global memory.
constexpr int queued_for_each = 2;

/// A round reads one, fills the next and clears the third, so that one barrier serves.
struct Counters {
  std::uint32_t queued[3];
  std::uint32_t hubs[3];
};

template <class T>
struct Searches {
  Arcs arcs;
  Pace pace;
  Key<T> unseen;
  std::uint32_t vertices;
  std::uint32_t shared_keys;
  Key<T>* keys;          ///< For each block, those that are not shared. Between searches all are `unseen`.
  std::uint32_t* lists;  ///< Two queues for each block and, with a limit, the vertices that it has reached.

  __device__ std::uint32_t* list(int which) const {
    return lists + (std::int64_t{which} * gridDim.x + blockIdx.x) * vertices;
  }

  /// Lays out the block's memory, and clears its shared keys.
  __device__ Round<T> first_round() const {
    extern __shared__ std::uint64_t shared[];
    auto* const fans = reinterpret_cast<Fan<T>*>(shared);
    const std::uint32_t head = queued_for_each * blockDim.x;
    auto* const heads = reinterpret_cast<std::uint32_t*>(fans + Hubs<T>::room());
    auto* const near_keys = reinterpret_cast<Key<T>*>(heads + 2 * head);
    for (std::uint32_t i = threadIdx.x; i < shared_keys; i += blockDim.x) near_keys[i] = unseen;
    Key<T>* const far_keys = keys + std::int64_t{blockIdx.x} * (vertices - shared_keys) - shared_keys;
    return {.arcs = arcs,
            .pace = pace,
            .unseen = unseen,
            .keys = {near_keys, far_keys, shared_keys},
            .queue = {heads, list(0), head},
            .next_queue = {heads + head, list(1), head},
            .hubs = {fans}};
  }
};

template <class T>
__device__ void search(Round<T> round, std::uint32_t source) {
  __shared__ Counters counters;
  __syncthreads();
  if (threadIdx.x == 0) {
    counters = {{1, 0, 0}, {0, 0, 0}};
    round.queue[0] = source;
    round.keys[source] = waiting_key(T{0});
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

template <class T>
__global__ void __launch_bounds__(most_threads)
    fill_kernel(const __grid_constant__ Searches<T> searches, const std::uint32_t* sources,
                std::int64_t count, const Rows rows) {
  await_earlier_kernels();
  const Round<T> round = searches.first_round();
  for (std::int64_t row = blockIdx.x; row < count; row += gridDim.x) {
    search(round, sources[row]);
#pragma unroll 4
    for (std::uint32_t vertex = threadIdx.x; vertex < searches.vertices; vertex += blockDim.x) {
      const Key<T> key = std::exchange(round.keys[vertex], round.unseen);
      rows.store(row, vertex, distance_or_infinity<T>(key, round.unseen));
    }
  }
}

template <class T>
__global__ void __launch_bounds__(most_threads)
    list_kernel(const __grid_constant__ Searches<T> searches, const std::uint32_t* sources,
                std::int64_t count, const Pairs pairs) {
  __shared__ std::uint32_t size;
  __shared__ std::int64_t first;
  await_earlier_kernels();
  Round<T> round = searches.first_round();
  round.reached = searches.list(2);
  round.reached_size = &size;
  for (std::int64_t row = blockIdx.x; row < count; row += gridDim.x) {
    if (threadIdx.x == 0) {
      round.reached[0] = sources[row];
      size = 1;
    }
    search(round, sources[row]);
    if (threadIdx.x == 0) first = atomic_add<std::int64_t>(pairs.sizes + count, pairs.sizes[row] = size);
    __syncthreads();
    for (std::uint32_t i = threadIdx.x; i < size; i += blockDim.x) {
      const std::uint32_t vertex = round.reached[i];
      const Key<T> key = std::exchange(round.keys[vertex], round.unseen);
      if (first + i >= pairs.room) continue;
      pairs.rows[first + i] = row;
      pairs.vertices[first + i] = vertex;
      static_cast<T*>(pairs.distances)[first + i] = distance_of<T>(key);
    }
    __syncthreads();
  }
}

template <class T>
Method build(const Problem& problem, Pace pace, BlockTeams teams) {
  const Graph& graph = problem.graph;
  const std::int64_t far_keys = teams.blocks * (graph.vertices - teams.shared_keys);
  const auto memory = std::make_shared<const Buffer>(
      far_keys * sizeof(Key<T>) + teams.blocks * graph.vertices * list_bytes(problem), Memory::device);
  Key<T>* const keys = memory->template as<Key<T>>().data;
  Searches<T> searches{graph.out(Memory::device),
                       pace,
                       unseen_key<T>(problem.limit),
                       static_cast<std::uint32_t>(graph.vertices),
                       teams.shared_keys,
                       keys,
                       reinterpret_cast<std::uint32_t*>(keys + far_keys)};
  clear_keys(problem.stream, keys, far_keys, searches.unseen);
  const int shared_bytes = shared_bytes_before_keys(teams.threads) + teams.shared_keys * sizeof(Key<T>);
  const auto launcher = [&](auto* function) {
    const gpu::Kernel kernel(reinterpret_cast<const void*>(function),
                             {teams.blocks, teams.threads, shared_bytes});
    return [memory, searches, kernel](Block block, auto output) mutable {
      void* arguments[]{&searches, static_cast<void*>(&block.sources), &block.count, &output};
      kernel.launch(arguments, block.stream);
    };
  };
  Method method;
  method.fill = [launch = launcher(&fill_kernel<T>)](const Block& block) mutable {
    launch(block, block.rows);
  };
  if (std::isfinite(problem.limit)) {
    method.reach = PairCollector(graph, teams.pairs_per_row, launcher(&list_kernel<T>));
  }
  method.batch = teams.blocks;
  method.description = "lists of arcs, and a search for each block, with " +
                       std::to_string(teams.shared_keys) + " of its distances in shared memory";
  method.bytes = memory->bytes();
  return method;
}

}  // namespace

int shared_bytes_before_keys(int threads) {
  return Hubs<double>::bytes_for(threads) + 2 * queued_for_each * threads * sizeof(std::uint32_t);
}

Method build_relax(const Problem& problem, Pace pace, BlockTeams teams) {
  return with_distance_type(problem.graph.type, [&]<class T>(T) { return build<T>(problem, pace, teams); });
}

}  // namespace warpfit::on_gpu
