// The work of the GPU's sweeps.
#include "apsp/eliminate/widths.hpp"

namespace warpfit::on_gpu {
namespace eliminate {
namespace {

/// The instructions of a warp's slice, apart from its sums.
constexpr double slice_instructions = 450;

/// Rows that start anywhere in a line, and lie far apart, cost as much as so many times their bytes.
constexpr double scatter = 1.4;

Work work_of(const apsp::Problem& problem, const Layout& layout, const Widths& widths) {
  const Census census(layout, problem);
  const double value_bytes = bytes_of(problem.graph.type);
  const double answer_bytes = scatter * layout.vertices * bytes_of(problem.block_type);
  const bool whole = widths.targets > 0;
  const double lanes = round_up(problem.rows, strip_lanes);
  const double levels = layout.levels.size();
  const double sweeps = divide_up(problem.rows, whole ? widths.targets : widths.sources);
  const double rounds = 3 * levels + sweeps * (levels + 2);
  const double scratch_rows = 2.0 * layout.core + layout.kept + (whole ? layout.kept : 2.0 * layout.vertices);
  const double warps = layout.slices.size() * lanes / strip_lanes;
  // The climb and the factorization load a term for each sum.
  const double sums =
      lanes * (census.product_sums + census.crossing_sums + 4 * census.climb_sums) + 6 * census.factor_sums;
  const int blocks = value_bytes == 8 ? sweep_blocks<double> : sweep_blocks<float>;
  return {
      .rounds = rounds,
      .blocks = std::max(1.0, warps / sweep_warps / rounds),
      .warps_per_block = sweep_warps,
      .registers = problem.profile.registers_per_multiprocessor / sweep_threads / blocks,
      .bytes = (lanes * scratch_rows * value_bytes + problem.rows * answer_bytes) / rounds,
      .instructions = (sums * (value_bytes == 8 ? 6 : 2) / warp_size + warps * slice_instructions) / rounds,
      .chain = 4,
      .longest_chain = 60};
}

Sweeps sweeps(const apsp::Problem& problem, const std::shared_ptr<const Layout>& layout) {
  const Widths widths(*layout, problem);
  if (widths.sources == 0) return {};
  const auto build = [&problem, layout, widths] { return build_sweeper(problem, layout, widths); };
  return {work_of(problem, *layout, widths),
          static_cast<std::size_t>(widths.value_scratch_bytes + widths.most() * lane_table_bytes), build};
}

}  // namespace

}  // namespace eliminate

void offer_eliminate(const apsp::Problem& problem, apsp::Candidates& candidates) {
  apsp::eliminate::offer(problem, {eliminate::sweeps, eliminate::strip_lanes}, candidates);
}

}  // namespace warpfit::on_gpu
