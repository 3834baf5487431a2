#include <memory>

#include "chain/cubic_gpu.hpp"
#include "chain/order.hpp"
#include "core/overlap.cuh"
#include "core/side.hpp"
#include "primitives/min_plus.cuh"

namespace warpfit::on_gpu {
namespace {

using chain::cubic_threads;
using chain::CubicShape;

struct CubicLaunch {
  CubicShape shape;
  const std::uint64_t* dimensions;
  const std::uint64_t* offsets;
  const std::size_t* chains;
  std::int64_t count;
};

template <class Cost>
struct CubicTable {
  CubicShape shape;
  Cost* dimensions;
  Cost* costs = dimensions + shape.matrices + 1;
  std::uint8_t* splits = reinterpret_cast<std::uint8_t*>(costs + shape.cells);

  __device__ void fill_cell(int start, int length) const {
    const Cost* d = dimensions + start;
    const Cost ends = d[0] * d[length];
    const Cost* left = costs + start;
    const Cost* right = costs + shape.place(start + 1, length - 1);
    Cost least = ends * d[1] + *right;
    int best = 1;
#pragma unroll 4
    for (int k = 2; k < length; ++k) {
      left += shape.matrices + 2 - k;
      right -= shape.matrices - length + k;
      const Cost cost = ends * d[k] + *left + *right;
      if (cost < least) {
        least = cost;
        best = k;
      }
    }
    costs[shape.place(start, length)] = least;
    splits[shape.place(start, length)] = static_cast<std::uint8_t>(start + best);
  }

  /// By the whole warp. The order takes the place of the costs, from which the lanes copy it out together.
  __device__ void write_order(int lane, int matrices, Split* order) const {
    auto* steps = reinterpret_cast<Split*>(costs);
    __syncwarp();
    if (lane == 0) {
      chain::trace_order(matrices, steps,
                         [&](int i, int j) -> std::uint32_t { return splits[shape.place(i, j - i)]; });
    }
    __syncwarp();
    for (int word = lane; word < 3 * (matrices - 1); word += shape.lanes) {
      reinterpret_cast<std::uint32_t*>(order)[word] = reinterpret_cast<const std::uint32_t*>(steps)[word];
    }
  }
};

template <class Cost>
__global__ void __launch_bounds__(cubic_threads) cubic_kernel(CubicLaunch launch, chain::Answers answers) {
  const CubicShape shape = launch.shape;
  const int lane = static_cast<int>(threadIdx.x) % shape.lanes;
  const std::int64_t slot = this_thread() >> (__ffs(shape.lanes) - 1);
  const std::size_t chain = launch.chains[std::min(slot, launch.count - 1)];
  const std::uint64_t first = launch.offsets[chain];
  const int matrices = slot < launch.count ? static_cast<int>(launch.offsets[chain + 1] - first) - 1 : 0;
  const CubicTable<Cost> table{
      shape, reinterpret_cast<Cost*>(&shared_as<char>() + threadIdx.x / shape.lanes * shape.bytes)};
  for (int i = lane; i <= matrices; i += shape.lanes) {
    table.dimensions[i] = static_cast<Cost>(launch.dimensions[first + i]);
    if (i < matrices) table.costs[i] = 0;
  }
  const auto longest = static_cast<int>(__reduce_max_sync(all_lanes, matrices));
  __syncwarp();
  for (int length = 2; length <= longest; ++length) {
    for (int start = lane; start + length <= matrices; start += shape.lanes) table.fill_cell(start, length);
    __syncwarp();
  }
  await_earlier_kernels();
  if (lane == 0 && matrices > 0) {
    using Whole = std::conditional_t<sizeof(Cost) == 8, std::uint64_t, ChainCost>;
    answers.costs[chain] = static_cast<Whole>(table.costs[shape.place(0, matrices)]);
  }
  if (answers.orders != nullptr) table.write_order(lane, matrices, answers.orders + (first - 2 * chain));
}

template <class T>
Buffer upload(std::span<const T> values) {
  Buffer buffer(values.size_bytes(), Memory::device);
  copy_bytes(buffer.as<T>().data, values.data(), buffer.bytes());
  return buffer;
}

class CubicBatch {
 public:
  CubicBatch(const chain::Batch& batch, const std::vector<chain::CubicGroup>& groups)
      : dimensions_(upload(batch.dimensions())), offsets_(upload(batch.offsets())) {
    for (const chain::CubicGroup& group : groups) {
      const CubicShape shape(group);
      const auto count = std::ssize(group.chains);
      Buffer chains = upload(std::span(group.chains));
      const CubicLaunch launch{shape, dimensions_.as<std::uint64_t>().data, offsets_.as<std::uint64_t>().data,
                               chains.as<std::size_t>().data, count};
      const gpu::Kernel kernel(
          reinterpret_cast<const void*>(group.wide ? &cubic_kernel<ChainCost> : &cubic_kernel<double>),
          {.blocks = divide_up(count, shape.chains_per_block()),
           .threads = cubic_threads,
           .shared_bytes = shape.chains_per_block() * shape.bytes});
      groups_.push_back({std::move(chains), launch, kernel});
    }
  }

  void queue(chain::Answers answers, Stream stream) const {
    gpu::require_device(device_);
    for (const Group& group : groups_) {
      CubicLaunch launch = group.launch;
      void* arguments[]{&launch, &answers};
      group.kernel.launch(arguments, stream);
    }
  }

 private:
  struct Group {
    Buffer chains;
    CubicLaunch launch;
    gpu::Kernel kernel;
  };

  int device_ = gpu::current_device();
  Buffer dimensions_;
  Buffer offsets_;
  std::vector<Group> groups_;
};

}  // namespace
}  // namespace warpfit::on_gpu

namespace warpfit::chain {

QueueCubic cubic_on_gpu(const Batch& batch, const std::vector<CubicGroup>& groups) {
  return [cubic = std::make_shared<on_gpu::CubicBatch>(batch, groups)](Answers answers, Stream stream) {
    cubic->queue(answers, stream);
  };
}

}  // namespace warpfit::chain
