// Several blocks for one source, with its keys and queues in global memory.
#include <memory>

#include "apsp/relax/round.cuh"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;

template <class T>
struct Step {
  static constexpr int most_threads = wide_threads;
  static constexpr int least_blocks = 1;

  Arcs arcs;
  Pace pace;
  Key<T> unseen;
  std::uint32_t vertices;
  Key<T>* keys;           ///< Between searches all are `unseen`.
  std::uint32_t* queued;  ///< A round reads one, fills the next and clears the third.
  std::uint32_t* queues;
  std::uint32_t source;

  __device__ bool operator()(Barrier, std::uint32_t number) const {
    __shared__ Fan<T> fans[most_threads / Hubs<T>::threads_for_each];
    __shared__ std::uint32_t hubs;
    std::uint32_t* const next_queue = queues + (number % 2 == 0 ? vertices : 0);
    if (this_thread() == 0) queued[(number + 2) % 3] = 0;
    if (number == 0) {
      if (this_thread() != 0) return true;
      keys[source] = waiting_key(T{0});
      next_queue[0] = source;
      queued[1] = 1;
      return true;
    }
    const std::uint32_t size = queued[number % 3];
    if (size == 0) return false;
    if (pace.has_hubs) {
      if (threadIdx.x == 0) hubs = 0;
      __syncthreads();
    }
    const Round<T> round{.arcs = arcs,
                         .pace = pace,
                         .unseen = unseen,
                         .keys = {nullptr, keys, 0},
                         .queue = {nullptr, queues + (number % 2 == 0 ? 0 : vertices), 0},
                         .next_queue = {nullptr, next_queue, 0},
                         .next_size = queued + (number + 1) % 3,
                         .hubs = {fans, &hubs}};
    round.run(size, threadIdx.x / warp_size * gridDim.x + blockIdx.x, gridDim.x * (blockDim.x / warp_size));
    return true;
  }
};

template <class T>
struct WriteRow {
  Key<T>* keys;
  Key<T> unseen;
  Rows rows;
  std::int64_t row;

  __device__ void operator()(std::int64_t vertex) const {
    rows.store(row, vertex, distance_or_infinity<T>(std::exchange(keys[vertex], unseen), unseen));
  }
};

template <class T>
Method build(const Problem& problem, Pace pace, Team team) {
  constexpr std::int64_t counters = 3;
  const std::int64_t vertices = problem.graph.vertices;
  const auto memory = std::make_shared<const Buffer>(
      vertices * sizeof(Key<T>) + (counters + 2 * vertices) * sizeof(std::uint32_t), Memory::device);
  Key<T>* const keys = memory->template as<Key<T>>().data;
  auto* const queued = reinterpret_cast<std::uint32_t*>(keys + vertices);
  Step<T> step{problem.graph.out(Memory::device),
               pace,
               unseen_key<T>(problem.limit),
               static_cast<std::uint32_t>(vertices),
               keys,
               queued,
               queued + counters};
  clear_keys(problem.stream, keys, vertices, step.unseen);
  Method method;
  method.fill = [memory, step, rounds = Rounds<Step<T>>(team)](const Block& block) mutable {
    for (std::int64_t row = 0; row < block.count; ++row) {
      step.source = block.host_sources[row];
      rounds.run_to_end(step, block.stream);
      for_each(block.stream, step.vertices, WriteRow<T>{step.keys, step.unseen, block.rows, row});
    }
  };
  method.description = "lists of arcs, and one search at a time";
  method.bytes = memory->bytes();
  return method;
}

}  // namespace

Method build_relax(const Problem& problem, Pace pace, Team team) {
  return with_distance_type(problem.graph.type, [&]<class T>(T) { return build<T>(problem, pace, team); });
}

}  // namespace warpfit::on_gpu
