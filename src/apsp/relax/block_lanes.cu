// A block for each strip of sources that lie close together. An arc then costs one line of memory for them
// all.
#include <memory>
#include <string>

#include "apsp/relax/blocks.cuh"
#include "apsp/relax/places.hpp"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;

constexpr int width = strip_width;

struct LaneRows {
  Rows rows;
  const std::uint32_t* order;  ///< Strips take the rows in this order.
  void* lines;                 ///< For each block. Between searches all hold the distance of `unseen`.
};

/// A thread takes a sector of a vertex's line, so that a warp writes a run of each of its rows.
template <class T>
__device__ void write_strip(T* lines, std::uint32_t vertices, T unseen, const Rows& rows,
                            const std::uint32_t* order, int count) {
  constexpr int lanes = 32 / sizeof(T);
  constexpr int sectors = width / lanes;
  struct alignas(16) Sector {
    T distances[lanes];
  };
  const int warp = threadIdx.x / warp_size;
  const int first = warp % sectors * lanes;
  Sector cleared;
  for (T& distance : cleared.distances) distance = unseen;
#pragma unroll 2
  for (std::uint32_t vertex = warp / sectors * warp_size + this_lane(); vertex < vertices;
       vertex += blockDim.x / sectors) {
    const Sector sector =
        std::exchange(*reinterpret_cast<Sector*>(lines + std::uint64_t{vertex} * width + first), cleared);
#pragma unroll
    for (int i = 0; i < lanes; ++i) {
      const T distance = sector.distances[i] < unseen ? sector.distances[i] : infinity<T>;
      if (first + i < count) rows.store(order[first + i], vertex, distance);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(most_block_threads)
    lanes_kernel(const __grid_constant__ Searches<T> searches, const std::uint32_t* sources,
                 std::int64_t count, const LaneRows output) {
  await_earlier_kernels();
  Round<T, width> round = searches.template first_round<width>();
  T* const lines = static_cast<T*>(output.lines) + std::uint64_t{blockIdx.x} * searches.vertices * width;
  round.lines = {lines};
  for (std::int64_t first = blockIdx.x * width; first < count; first += gridDim.x * width) {
    const int lanes = static_cast<int>(min(count - first, std::int64_t{width}));
    const std::uint32_t source = threadIdx.x < lanes ? sources[output.order[first + threadIdx.x]] : 0;
    __syncthreads();
    if (threadIdx.x < lanes) lines[std::uint64_t{source} * width + threadIdx.x] = 0;
    search(round, lanes, source);
    write_strip(lines, searches.vertices, distance_of<T>(searches.unseen), output.rows, output.order + first,
                lanes);
  }
}

template <class T>
Method build(const Problem& problem, Pace pace, BlockTeams teams) {
  const BlockSearches<T> searches(problem, pace, teams);
  const std::int64_t distances = problem.graph.vertices * teams.blocks * teams.width;
  const auto lines = std::make_shared<const Buffer>(distances * sizeof(T), Memory::device);
  clear_keys(problem.stream, lines->template as<Key<T>>().data, distances, unseen_key<T>(problem.limit) >> 1);
  Method method;
  method.fill = [lines, ranks = ranks_by_place(problem.graph, teams.width),
                 launch = searches.launcher(&lanes_kernel<T>)](const Block& block) mutable {
    const Buffer order = rows_by_rank_on_device(block, ranks);
    launch(block, LaneRows{block.rows, order.as<std::uint32_t>().data, lines->template as<char>().data});
  };
  method.batch = batch_for_gathering(problem, teams.blocks * teams.width);
  method.description =
      "lists of arcs, and a strip of " + std::to_string(teams.width) + " searches for each block";
  method.bytes = searches.bytes() + lines->bytes();
  return method;
}

}  // namespace

Method build_lanes(const Problem& problem, Pace pace, BlockTeams teams) {
  if (problem.graph.type == ElementType::i32) return build<std::int32_t>(problem, pace, teams);
  return problem.graph.type == ElementType::f32 ? build<float>(problem, pace, teams)
                                                : build<double>(problem, pace, teams);
}

}  // namespace warpfit::on_gpu
