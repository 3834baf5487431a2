#include "iterate/offers.hpp"

#include "spmv/padded/widths.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

constexpr double vectors_per_pass = 5;  ///< A guess at what a pass reads and writes, with its x.
constexpr int own_shared_bytes = 4096;  ///< For the kernel's state and sums.

}  // namespace

LoopOperand::LoopOperand(const MatrixView& matrix, ElementType type, Stream stream, const Profile& profile)
    : source(&matrix),
      csr(validated_csr(stream, matrix, type, false)),
      problem{stream, csr, measure_features(stream, csr, true), profile, false},
      stored_bytes(problem.features.values.stored_bytes),
      threads(csr.rows <= most_held_rows ? padded_threads(problem.features.lengths, held_depth)
                                         : std::nullopt) {
  if (has_values()) problem.features.values = take_census(stream, csr, false);
}

LoopOffers::LoopOffers(const LapShape& resident, const LapShape& graph, const LoopOptions& options,
                       Profile profile)
    : resident_(resident), graph_(graph), options_(options), profile_(std::move(profile)) {
  for (const LapShape* lap : {&graph, &resident}) {
    for (const PassShape& pass : lap->passes) {
      if (pass.matrix != nullptr && operand_of(pass) == nullptr)
        operands_.emplace_back(*pass.matrix, lap->type, options.stream, profile_);
    }
  }
}

std::optional<Team> LoopOffers::choose(const Teams& teams, Explanation& explanation) const {
  double product_bytes = 0;
  double padded_bytes = 0;
  for (const LoopOperand& operand : operands_) {
    const int slot_bytes = column_bytes_of(operand.csr) + operand.problem.features.values.stored_bytes;
    product_bytes += operand.product_bytes();
    padded_bytes += static_cast<double>(operand.threads.value_or(0)) * (4 + held_depth * slot_bytes);
  }
  std::vector<Candidate<std::optional<Team>>> candidates{
      {"graph", graph_work(), 0, [] { return std::nullopt; }, product_bytes}};
  for (const int threads : block_sizes()) {
    const std::int64_t blocks =
        std::min<std::int64_t>(profile_.multiprocessors, divide_up(most_threads(), threads));
    for (Team team : teams(profile_, threads, blocks)) {
      std::int64_t bytes = 0;
      for (const LoopOperand& operand : operands_) bytes += operand.shared_bytes(team);
      if (team.barrier == Barrier::launch || bytes > profile_.shared_bytes_per_block - own_shared_bytes)
        continue;
      team.shared_bytes = static_cast<int>(bytes);
      candidates.push_back(
          {"resident " + team.name(), resident_work(team), 0, [team] { return team; }, padded_bytes});
    }
  }
  if (!operands_.empty())
    explanation.features = operands_.front().problem.features.named(operands_.front().csr);
  return build_cheapest(profile_, candidates, {0, product_wanted().empty() ? options_.candidate : "graph"},
                        explanation);
}

const LoopOperand* LoopOffers::operand_of(const PassShape& pass) const {
  const auto found = std::ranges::find(operands_, pass.matrix, &LoopOperand::source);
  return found != operands_.end() ? &*found : nullptr;
}

std::string LoopOffers::product_wanted() const {
  constexpr std::string_view graph = "graph ";
  return options_.candidate.starts_with(graph) ? options_.candidate.substr(graph.size()) : "";
}

std::int64_t LoopOffers::most_threads() const {
  std::int64_t most = 0;
  for (const PassShape& pass : resident_.passes) most = std::max(most, pass.rows);
  for (const LoopOperand& operand : operands_) most = std::max(most, operand.threads.value_or(0));
  return most;
}

/// Powers of two, and the size that gives every multiprocessor the same work. A block has a warp for each
/// sum.
std::set<int> LoopOffers::block_sizes() const {
  constexpr int largest = 1024;
  int unit = warp_size;
  for (const LoopOperand& operand : operands_)
    unit =
        std::max(unit, widths_of(operand.problem.features.lengths, held_depth).value_or(Widths{}).widest());
  const std::int64_t each = std::max<std::int64_t>(divide_up(most_threads(), profile_.multiprocessors), 1);
  const std::int64_t even =
      std::max<std::int64_t>(divide_up(each, divide_up(each, largest)), resident_.sums * warp_size);
  return {256, 512, largest, static_cast<int>(std::min<std::int64_t>(round_up(even, unit), largest))};
}

/// Of the mean round, but for the matrices. No product is stored.
Work LoopOffers::vector_work(const LapShape& lap, double rounds) const {
  Work work{.rounds = rounds / lap.iterations};
  for (const PassShape& pass : lap.passes) {
    const double elements = static_cast<double>(pass.rows) * std::max(pass.vectors, 1);
    work.bytes += vectors_per_pass * elements * bytes_of(lap.type) / rounds;
    work.instructions += 40 * elements / warp_size / rounds;
    const LoopOperand* operand = operand_of(pass);
    if (operand == nullptr) continue;
    const Work product = operand->problem.vector_work();
    // Pairs take twice the sectors, until each entry has its own.
    work.gathers += std::min(pass.vectors * product.gathers, operand->problem.entries()) / rounds;
    work.gathered_bytes = std::max(work.gathered_bytes, pass.vectors * product.gathered_bytes);
  }
  return work;
}

/// A product is two launches: the second adds up its sums.
Work LoopOffers::graph_work() const {
  double rounds = 0;
  for (const PassShape& pass : graph_.passes) rounds += 1 + pass.vectors;
  Work work = vector_work(graph_, rounds);
  work.blocks = profile_.multiprocessors;
  work.warps_per_block = 32;
  work.chain = 12;  // Mostly the last block's wait for the others' sums.
  for (const PassShape& pass : graph_.passes) {
    const LoopOperand* operand = operand_of(pass);
    if (operand == nullptr) continue;
    const Problem& problem = operand->problem;
    work.instructions += (40 * problem.entries() + 300 * problem.rows()) / warp_size / rounds;
    work.bytes += operand->product_bytes() / rounds;
  }
  return work;
}

Work LoopOffers::resident_work(const Team& team) const {
  const auto rounds = static_cast<double>(resident_.passes.size());
  Work work = vector_work(resident_, rounds);
  work.barrier = team.barrier;
  work.blocks = team.blocks;
  work.warps_per_block = team.threads / warp_size;
  work.registers = 64;
  work.shared_bytes = team.shared_bytes;
  work.instructions += 120 * work.blocks * work.warps_per_block;
  work.chain = 5;
  for (const PassShape& pass : resident_.passes) {
    const LoopOperand* operand = operand_of(pass);
    const auto turns = static_cast<double>(
        operand != nullptr ? operand->groups_per_block(team)
                           : divide_up(pass.rows, std::int64_t{team.blocks} * team.threads));
    work.chain += turns * (operand != nullptr ? 5 : 2) / rounds;
    if (operand != nullptr)
      work.instructions += (100 + 50 * pass.vectors) * turns * work.blocks * work.warps_per_block / rounds;
  }
  return work;
}

}  // namespace warpfit::WARPFIT_SIDE
