// Adding up the threads of a padded row, which may span warps and blocks.
#pragma once

#include "spmv/join.cuh"
#include "spmv/padded/padded.hpp"

namespace warpfit::on_gpu {

/// The first thread of each group of `warps` warps gets the total of their sums. All the block's threads
/// call.
template <class Sum>
__device__ void join_warps(Sum& sum, int warps_bits) {
  __shared__ Sum sums[warp_size];
  const unsigned warp = threadIdx.x / warp_size;
  if (this_lane() == 0) sums[warp] = sum;
  __syncthreads();
  if (warps_bits <= 0 || warp % (1U << warps_bits) != 0) return;
  sum = sums[warp + threadIdx.x % (1U << warps_bits)];
  join_lanes(sum, warps_bits);
}

/// Called by a block's first warp. The row's last block gets its total, and returns true. It waits only for
/// blocks with lower numbers, which start before it does.
template <class Sum>
__device__ bool join_blocks(Sum& sum, int blocks_bits, unsigned own_block, void* scratch) {
  const unsigned others = (1U << blocks_bits) - 1;
  Mailbox* boxes = static_cast<Mailbox*>(scratch) + (own_block & ~others);
  if ((own_block & others) != others) {
    if (this_lane() == 0) post(boxes[own_block & others], sum);
    return false;
  }
  if (this_lane() != 0) sum = {};
  for (unsigned block = this_lane(); block < others; block += warp_size) sum.add(collect<Sum>(boxes[block]));
  __syncwarp();
  join_lanes(sum, min(blocks_bits, warp_bits));
  return true;
}

__device__ inline int spread_in(std::uint32_t tag) { return static_cast<int>(tag % (1 << spread_bits)); }

/// All the block's threads call. Returns whether this one then has the total of a row. `widest` is the spread
/// of the warp's first lane.
template <class Sum>
__device__ bool join_row(Sum& sum, std::uint32_t tag, int widest, const PaddedView& matrix, unsigned block,
                         void* scratch) {
  join_lanes(sum, spread_in(tag), widest);
  if (block < matrix.wide_blocks) {
    join_warps(sum, min(widest, matrix.block_bits) - warp_bits);
    if (widest > matrix.block_bits) {
      if (threadIdx.x >= warp_size || !join_blocks(sum, widest - matrix.block_bits, block, scratch))
        return false;
    }
  }
  return tag >> spread_bits != no_row && threadIdx.x % (1U << spread_in(tag)) == 0;
}

}  // namespace warpfit::on_gpu
