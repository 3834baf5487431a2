// The diagonal candidates, and the work that each would do.
#include <string>

#include "spmv/diagonal/diagonal.hpp"

namespace warpfit::WARPFIT_SIDE {

DiagonalView shape_of(const CsrView& csr, const Diagonals& diagonals) {
  const auto count = static_cast<int>(diagonals.offsets.size());
  return {.rows = static_cast<std::uint32_t>(csr.rows),
          .padded_rows = static_cast<std::uint32_t>(round_up(csr.rows, warp_size)),
          .columns = static_cast<std::uint32_t>(csr.columns),
          .count = count,
          .mask_bytes = count <= 8 ? 1 : 4 * static_cast<int>(divide_up(count, diagonals_in_word))};
}

ValueCensus census_for(const Problem& problem, const Diagonals& diagonals) {
  return diagonals.stencil.empty() ? problem.features.values : ValueCensus{Coding::plain, 0};
}

namespace {

using std::to_string;

Work work_of(const Problem& problem, const Diagonals& diagonals, DiagonalLaunch launch) {
  const DiagonalView view = shape_of(problem.csr, diagonals);
  const int value_bytes = census_for(problem, diagonals).stored_bytes;
  const double batches = divide_up(view.count, diagonals_in_batch);
  Work work = problem.vector_work();
  work.blocks = std::ceil(problem.rows() / launch.threads);
  work.warps_per_block = launch.threads / warp_size;
  work.registers = value_bytes > 0 ? 56 : 32;
  work.bytes += problem.rows() * view.mask_bytes + problem.entries() * value_bytes;
  work.instructions =
      problem.rows() / warp_size * (40 + batches * diagonals_in_batch * (value_bytes > 0 ? 22 : 7));
  // A thread waits for its mask, and then for each batch. Prefetching hides the first, but crowds a later
  // batch.
  work.chain = batches + (launch.ahead > 0 && batches == 1 && problem.rows() > launch.ahead ? 0 : 1);
  work.longest_chain = work.chain + 4;
  return work;
}

}  // namespace

void offer_diagonal(const Problem& problem, Candidates& candidates) {
  const std::optional<Diagonals> diagonals = find_diagonals(problem);
  if (!diagonals) return;
  // Small blocks free their places sooner, but a stencil's would end faster than new ones start.
  const int threads = census_for(problem, *diagonals).stored_bytes > 1 ? 128 : 256;
  const std::uint32_t wave = 1024U * problem.profile.multiprocessors;
  for (const std::uint32_t ahead : {0U, wave}) {
    const DiagonalLaunch launch{threads, ahead};
    const Work work = work_of(problem, *diagonals, launch);
    candidates.push_back(
        {"diagonal threads=" + to_string(threads) + " prefetch=" + to_string(ahead), work,
         streaming_us(problem.profile, 4 * (problem.csr_bytes() + work.bytes), 3),
         built_on_gpu([&problem, diagonals, launch] { return build_diagonal(problem, *diagonals, launch); }),
         work.bytes - problem.vector_work().bytes});
  }
}

}  // namespace warpfit::WARPFIT_SIDE
