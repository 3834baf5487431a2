#include <cmath>

#include "chain/cubic_gpu.hpp"
#include "warpfit/error.hpp"

namespace warpfit::chain {

Work cubic_work_on_gpu(const CubicGroup& group) {
  const CubicShape shape(group);
  const double n = shape.matrices;
  const double splits = n * (n - 1) / 2 * (n > warp_size ? 1.25 : 1);  // That a warp takes in turn.
  const double warp_instructions = splits * (group.wide ? 45 : 13) + 100 * n;
  const double warps = static_cast<double>(group.chains.size()) * shape.lanes / warp_size;
  return {.blocks = std::ceil(warps * warp_size / cubic_threads),
          .warps_per_block = cubic_threads / warp_size,
          .bytes = static_cast<double>(group.chains.size()) * n * (sizeof(std::uint64_t) + sizeof(Split)),
          .instructions = warps * warp_instructions,
          .chain = 4 + warp_instructions / 100,
          .shared_bytes = static_cast<int>(shape.bytes * cubic_threads / shape.lanes)};
}

#ifndef WARPFIT_HAS_CUDA
QueueCubic cubic_on_gpu(const Batch&, const std::vector<CubicGroup>&) { throw DeviceError(why_no_gpu()); }
#endif

}  // namespace warpfit::chain
