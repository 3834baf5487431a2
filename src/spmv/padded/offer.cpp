// The padded candidates, and the work that each would do.
#include <set>
#include <string>

#include "spmv/padded/widths.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

using std::to_string;

Work work_of(const Problem& problem, const Widths& widths, PaddedShape shape) {
  const double threads = widths.threads_from[0];
  Work work = problem.vector_work();
  work.blocks = std::ceil(threads / shape.threads);
  work.warps_per_block = shape.threads / warp_size;
  work.registers = 24 + 4 * shape.depth;
  work.bytes +=
      threads * (4 + shape.depth * (column_bytes_of(problem.csr) + problem.features.values.stored_bytes));
  work.instructions = threads / warp_size * (60 + 15 * shape.depth);
  const bool spans_warps = widths.widest() > warp_size;
  work.chain = 2 + work.warps_per_block / 8.0;  // A block holds its place until its slowest warp ends.
  work.longest_chain = 2 + (spans_warps ? 1 : 0) + (widths.widest() > shape.threads ? 4 : 0);
  if (work.blocks <= problem.profile.multiprocessors) work.chain = 2;
  const bool is_uneven = spans_warps || problem.features.sectors_per_entry > 0.14;
  if (is_uneven != shape.holds_next) work.longest_chain += 1;
  return work;
}

/// Powers of two, and the sizes that give each multiprocessor one block or two.
std::set<int> block_sizes(const Widths& widths, int multiprocessors) {
  std::set<int> sizes{128, 256, 512, 1024};
  for (const int blocks : {multiprocessors, 2 * multiprocessors}) {
    const std::int64_t even = divide_up(widths.threads_from[0], blocks);
    const std::int64_t size =
        round_up(std::max<std::int64_t>(even, 1), std::max(+warp_size, widths.widest()));
    if (size <= 1024) sizes.insert(static_cast<int>(size));
  }
  return sizes;
}

}  // namespace

std::optional<std::int64_t> padded_threads(const RowLengths& lengths, int depth) {
  const std::optional<Widths> widths = widths_of(lengths, depth);
  return widths ? std::optional<std::int64_t>(widths->threads_from[0]) : std::nullopt;
}

void offer_padded(const Problem& problem, Candidates& candidates) {
  for (const int depth : {2, 4, 8}) {
    const std::optional<Widths> widths = widths_of(problem.features.lengths, depth);
    if (!widths) continue;
    for (const int threads : block_sizes(*widths, problem.profile.multiprocessors)) {
      for (const bool holds_next : {false, true}) {
        const PaddedShape shape{depth, threads, holds_next};
        const Work work = work_of(problem, *widths, shape);
        candidates.push_back({"padded depth=" + to_string(depth) + " threads=" + to_string(threads) +
                                  (holds_next ? " next=late" : " next=early"),
                              work, streaming_us(problem.profile, 2 * (problem.csr_bytes() + work.bytes), 8),
                              built_on_gpu([&problem, shape] {
                                spmv::Layout layout;
                                set_padded_kernel(build_padded(problem, shape, layout), shape, layout);
                                return layout;
                              }),
                              work.bytes - problem.vector_work().bytes});
      }
    }
  }
}

}  // namespace warpfit::WARPFIT_SIDE
