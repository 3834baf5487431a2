// A block for each source.
#include <cmath>
#include <string>

#include "apsp/relax/blocks.cuh"
#include "apsp/relax/pairs.hpp"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;

template <class T>
__global__ void __launch_bounds__(most_block_threads)
    fill_kernel(const __grid_constant__ Searches<T> searches, const std::uint32_t* sources,
                std::int64_t count, const Rows rows) {
  await_earlier_kernels();
  const Round<T> round = searches.first_round();
  for (std::int64_t row = blockIdx.x; row < count; row += gridDim.x) {
    search(round, 1, sources[row]);
#pragma unroll 4
    for (std::uint32_t vertex = threadIdx.x; vertex < searches.vertices; vertex += blockDim.x) {
      const Key<T> key = std::exchange(round.keys[vertex], round.unseen);
      rows.store(row, vertex, distance_or_infinity<T>(key, round.unseen));
    }
  }
}

template <class T>
__global__ void __launch_bounds__(most_block_threads)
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
    search(round, 1, sources[row]);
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
  const BlockSearches<T> searches(problem, pace, teams);
  Method method;
  method.fill = [launch = searches.launcher(&fill_kernel<T>)](const Block& block) mutable {
    launch(block, block.rows);
  };
  if (std::isfinite(problem.limit)) {
    method.reach = PairCollector(problem.graph, teams.pairs_per_row, searches.launcher(&list_kernel<T>));
  }
  method.batch = teams.blocks;
  method.description = "lists of arcs, and a search for each block, with " +
                       std::to_string(teams.shared_keys) + " of its distances in shared memory";
  method.bytes = searches.bytes();
  return method;
}

}  // namespace

static_assert(shared_bytes_before_keys(warp_size) ==
              Hubs<double>::bytes_for(warp_size) + 2 * queued_for_each * warp_size * sizeof(std::uint32_t));

Method build_relax(const Problem& problem, Pace pace, BlockTeams teams) {
  if (teams.width > 1) return build_lanes(problem, pace, teams);
  return with_distance_type(problem.graph.type, [&]<class T>(T) { return build<T>(problem, pace, teams); });
}

}  // namespace warpfit::on_gpu
