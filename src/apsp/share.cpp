#include "apsp/share.hpp"

#include <algorithm>

#include "apsp/delivery.hpp"
#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "core/gpu.hpp"
#include "core/host_memory.hpp"

namespace warpfit::apsp {
namespace {

/// The sources that a CPU's methods take side by side, in their narrowest type.
constexpr std::int64_t cpu_lanes = 16;

/// Sources differ in cost, and one with several blocks gets some of each kind.
constexpr std::int64_t least_turns = 4;

/// A search adds up each route from its start, however it is set. Other methods round as their settings say.
std::string without_fitting(const std::string& name) {
  std::string algorithm = name.substr(0, name.find(' '));
  if (algorithm == "relax" || algorithm == "bits") return algorithm;
  return name.substr(0, std::min(name.find(" registers="), name.find(" threads=")));
}

}  // namespace

Recipe recipe_of(const ApspPlan& plan, const std::string& asked) {
  const std::string chosen = without_fitting(plan.explain().chosen().name);
  return {plan.backend(), plan.explain().layout.ends_with(transposed_note),
          asked.starts_with(chosen) ? asked : chosen};
}

bool divides_by_rows(const std::string& candidate) {
  return !candidate.starts_with("floyd-warshall") && !candidate.starts_with("squaring");
}

bool may_plan_for_share(const Reduced& reduced, const ApspOptions& options) {
  return is_integer(reduced.graph.type) && options.planning == Planning::estimate &&
         !(options.pairs && reduced.limit < infinity<double>);
}

std::int64_t dealt_rows(const Solver& solver, std::int64_t processes) {
  const Reduced& reduced = solver.reduced();
  const bool on_gpu = solver.is_for_gpu();
  std::int64_t most = solver.block_rows(bytes_of(reduced.answer), false);
  // A GPU may round differently when all the rows are one block, as they would then be for a whole plan.
  if (reduced.rows() == 0 || (on_gpu && most >= reduced.rows())) return most;
  if (solver.is_sparse()) most = std::max(most, sure_pair_rows(solver));
  const std::int64_t turns = std::max(divide_up(reduced.rows(), most * processes), on_gpu ? 1 : least_turns);
  const std::int64_t even = divide_up(reduced.rows(), turns * processes);
  return std::min(most, round_up(even, on_gpu ? solver.batch() : std::min(cpu_lanes, solver.batch())));
}

Share::Share(const GraphView& graph, ApspOptions options, const Recipe& recipe, int processes)
    : processes_(processes) {
  Reduced reduced =
      reduce(graph, options, resolve(recipe.backend) == Backend::cuda ? Memory::device : Memory::host);
  options.sources = options.targets = std::nullopt;
  if (may_plan_for_share(reduced, options)) {
    reduced.shares = processes;
  } else {
    options.candidate = recipe.candidate;
  }
  options.planning = Planning::estimate;
  try {
    solver_ = std::make_unique<Solver>(std::move(reduced), options,
                                       recipe.transposed ? Transposing::always : Transposing::never);
  } catch (const InputError&) {
    throw LimitError("the plan '" + options.candidate + "' does not fit in a budget of " +
                     format_bytes(static_cast<double>(options.budget_bytes)));
  }
}

Share::~Share() = default;

std::int64_t Share::block_rows() const { return dealt_rows(*solver_, processes_); }

void Share::for_each_block(RowRanges ranges, bool predecessors,
                           const std::function<void(const RowBlock&)>& take) {
  stream_rows(*solver_, ranges, {Memory::host, predecessors}, take, true);
}

void Share::for_each_pair_block(RowRanges ranges, const std::function<void(const PairBlock&)>& take) {
  stream_pairs(*solver_, ranges, take);
}

void Share::for_each_centrality(RowRanges ranges, const TakeCentralities& take) {
  stream_centralities(*solver_, ranges, take);
}

std::int64_t Share::rows() const { return solver_->reduced().rows(); }
std::int64_t Share::columns() const { return solver_->reduced().columns(); }
std::int64_t Share::priced_rows() const { return solver_->reduced().share_rows(); }
const Explanation& Share::explain() const { return solver_->explanation(); }

}  // namespace warpfit::apsp
