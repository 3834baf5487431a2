// The packed candidates, and the work that each would do.
#include <set>
#include <string>

#include "spmv/packed/packed.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

using std::to_string;

/// The size that a layout would have.
struct Estimate {
  double slices = 0;
  double steps = 0;
  double parts = 0;
  double deepest = 0;
  double sorted_share = 0;  ///< Of the entries.
  double bytes = 0;
};

Estimate estimate(const Problem& problem, Blocking blocking) {
  const Features& features = problem.features;
  const double windows = std::ceil(problem.rows() / (1 << blocking.window_bits));
  Estimate size;
  double shallow_entries = 0;
  for (int bin = 0; bin < RowLengths::bins; ++bin) {
    const auto rows = static_cast<double>(features.lengths.rows[bin]);
    const double length = features.lengths.mean_in(bin);
    const double lanes = std::exp2(std::ceil(std::log2(std::max(1.0, length / blocking.depth))));
    const double slices =
        rows * (lanes > warp_size ? std::ceil(length / blocking.depth / warp_size) : lanes / warp_size);
    if (lanes > warp_size) size.parts += slices;
    if (lanes == 1) shallow_entries += rows * length;
    size.slices += slices;
  }
  const double in_order = std::min(features.in_order_share * problem.entries(), shallow_entries);
  const double sorted = problem.entries() - in_order;
  size.sorted_share = sorted / std::max(1.0, problem.entries());
  size.deepest = std::min<double>(blocking.depth, static_cast<double>(features.lengths.longest));
  size.steps = in_order * features.steps_per_entry + sorted / warp_size +
               std::min(size.sorted_share * windows * size.deepest, sorted);
  size.slices = std::ceil(size.slices);
  const double kept = in_order / std::max(1.0, features.in_order_share * problem.entries());
  const double index_bytes = features.index_bytes + 2 * features.diagonal_share * (1 - kept);
  const double value_bytes = features.values.stored_bytes * (1 - features.stencil_share * kept);
  size.bytes = problem.entries() * (index_bytes + value_bytes) + size.steps * sizeof(Step) +
               size.slices * (sizeof(Slice) + slice_alignment) + 2 * size.sorted_share * problem.rows();
  return size;
}

double setup_us(const Problem& problem, const Estimate& size) {
  return streaming_us(problem.profile, 8 * (problem.csr_bytes() + size.bytes), 25);
}

Work work_of(const Problem& problem, const Estimate& size, PackedLaunch launch) {
  Work work = problem.vector_work();
  const double indexed = 1 - problem.features.diagonal_share;
  const double batches = size.steps / launch.unroll + size.slices / 2;
  work.blocks = std::ceil(size.slices / launch.warps);
  work.warps_per_block = launch.warps;
  work.registers = launch.unroll > 4 ? 72 : 48;
  work.bytes += size.bytes;
  work.instructions = batches * launch.unroll * (24 + 6 * indexed) + size.slices * 150 + size.parts * 400;
  work.chain = 2 + batches * (1 + indexed) / (work.blocks * launch.warps);
  // It loads little before the previous kernel ends, and a batch takes about twice as long as a lone load.
  work.longest_chain =
      10 + 2 * std::ceil(size.deepest / launch.unroll) * (1 + indexed) + (size.parts > 0 ? 8 : 0);
  return work;
}

}  // namespace

void offer_packed(const Problem& problem, Candidates& candidates) {
  const Features& features = problem.features;
  const double paper_depth =
      std::min<double>(features.mean_length + features.length_deviation, features.lengths.longest);
  for (const int depth : std::set{static_cast<int>(std::clamp<double>(std::ceil(paper_depth), 1, most_depth)),
                                  16, +most_depth}) {
    const Blocking blocking{depth, 10};
    const Estimate size = estimate(problem, blocking);
    for (const int unroll : {4, 8}) {
      const PackedLaunch launch{.warps = 4, .unroll = unroll};
      const auto build = [&problem, blocking, launch] {
        spmv::Layout layout;
        set_packed_kernel(pack(problem, blocking, layout), launch, layout);
        return layout;
      };
      candidates.push_back({"packed depth=" + to_string(depth) + " unroll=" + to_string(unroll),
                            work_of(problem, size, launch), setup_us(problem, size), built_on_gpu(build),
                            size.bytes});
    }
  }
}

}  // namespace warpfit::WARPFIT_SIDE
