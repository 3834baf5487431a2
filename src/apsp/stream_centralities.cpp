// Sums up each block of rows or pairs where it lies, so that the answer is never stored.
#include "apsp/delivery.hpp"
#include "core/side.hpp"

namespace warpfit::apsp {
namespace {

void reduce_pairs(const Reduced& reduced, const PairBlock& block, Centrality* result) {
  const Numbers distances{block.distances.data, block.distances.type};
#pragma omp parallel for num_threads(on_cpu::threads_for(block.distances.size))
  for (std::int64_t row = 0; row < block.rows; ++row) {
    const std::uint32_t self = reduced.original(reduced.sources[block.first_row + row]);
    Sums sums;
    for (std::int64_t i = block.offsets.data[row]; i < block.offsets.data[row + 1]; ++i) {
      const std::uint32_t column = block.columns.data[i];
      if ((reduced.targets ? (*reduced.targets)[column] : column) != self) sums.add(distances[i]);
    }
    result[row] = sums.result();
  }
}

}  // namespace

void stream_centralities(Solver& solver, RowRanges ranges, const TakeCentralities& take) {
  const Reduced& reduced = solver.reduced();
  std::vector<Centrality> each;
  if (solver.is_sparse()) {
    return stream_pairs(solver, ranges, [&](const PairBlock& block) {
      each.resize(block.rows);
      reduce_pairs(reduced, block, each.data());
      take(block.first_row, each);
    });
  }
  stream_rows(solver, ranges, {reduced.home.memory}, [&](const RowBlock& block) {
    each.resize(block.rows);
    WARPFIT_IN(reduced.home.memory, reduce_rows)(reduced.home.stream,
                                                 solver.frame(block.first_row, block.rows),
                                                 {block.distances.data, reduced.answer}, each.data());
    take(block.first_row, each);
  });
}

}  // namespace warpfit::apsp
