#include "chain/schedule.hpp"

#include <omp.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "chain/cubic.hpp"
#include "chain/hu_shing.hpp"
#include "core/arithmetic.hpp"
#include "core/host_memory.hpp"
#include "primitives/registers.hpp"

namespace warpfit::chain {
namespace {

/// Trades the cost of handing out work against how evenly threads finish.
constexpr std::size_t matrices_per_task = 1024;

/// A mispredicted branch counts as the instructions that it wastes. The figures are for random dimensions.
double instructions_for(const Features& features, const Method& method) {
  constexpr double hu_shing_matrix = 240;
  constexpr double wide_matrix = 150;  // On top of that.
  constexpr double cubic_matrix = 60;  // Loading it, and tracing its step.
  constexpr double cubic_cell = 20;
  constexpr double cubic_split = 6;
  double instructions = hu_shing_matrix * features.matrices + wide_matrix * features.wide_matrices;
  for (std::size_t length = 2; length <= method.cubic_limit; ++length) {
    const auto n = static_cast<double>(length);
    const std::size_t chains = features.short_chains[length];
    const double group =
        cubic_cell * n * (n - 1) / 2 +
        cubic_split * (n * n * n - n) / 6 * on_cpu::instructions_for_register(method.register_bytes);
    instructions += (cubic_matrix - hu_shing_matrix) * n * chains +
                    group * divide_up(chains, cubic_lanes(method.register_bytes));
  }
  return instructions;
}

}  // namespace

Features::Features(const Batch& batch, const std::vector<std::size_t>& chains) {
  for (const std::size_t chain : chains) {
    const std::size_t count = batch.matrices(chain);
    matrices += count;
    longest = std::max(longest, count);
    if (batch.width(chain) == Width::wide) wide_matrices += count;
    if (batch.width(chain) == Width::real && count < short_chains.size()) ++short_chains[count];
  }
}

// Methods break ties differently. They differ here in nothing but instructions, so the same one wins, and
// gives the same orders, whatever the number of threads.
Work work_of(const Features& features, const Method& method) {
  const std::size_t shares = features.matrices / std::max(features.longest, matrices_per_task);
  return {.blocks = static_cast<double>(std::clamp<std::size_t>(shares, 1, method.threads)),
          .bytes = static_cast<double>(features.matrices * (sizeof(std::uint64_t) + sizeof(Split))),
          .instructions = instructions_for(features, method),
          .chain = 2.0 * (method.threads - 1)};
}

Schedule::Schedule(const Batch& batch, std::vector<std::size_t> chains, Method method)
    : method_(method), chains_(std::move(chains)) {
  const auto is_cubic = [&](std::size_t chain) {
    return batch.width(chain) == Width::real && batch.matrices(chain) <= method.cubic_limit;
  };
  // Long chains start first, and those that may share a register are neighbours.
  const auto key = [&](std::size_t chain) { return std::pair(!is_cubic(chain), batch.matrices(chain)); };
  if (!std::ranges::is_sorted(chains_, std::greater(), key)) {
    std::ranges::stable_sort(chains_, std::greater(), key);
  }
  for (std::size_t i = 0; i < chains_.size(); ++i) {
    const std::size_t chain = chains_[i];
    const std::size_t matrices = batch.matrices(chain);
    const bool cubic = is_cubic(chain);
    const std::size_t lanes = cubic ? cubic_lanes(method.register_bytes) : 1;
    const bool joins =
        i > 0 && key(chains_[i - 1]) == key(chain) &&
        (tasks_.back().count * matrices < matrices_per_task || tasks_.back().count % lanes != 0);
    if (!joins) tasks_.push_back({i, 0, cubic});
    ++tasks_.back().count;
    scratch_bytes_ = std::max(scratch_bytes_, cubic ? cubic_bytes(matrices, method.register_bytes)
                                                    : hu_shing_bytes(matrices, batch.width(chain)));
  }
  method_.threads = static_cast<int>(std::clamp<std::size_t>(tasks_.size(), 1, method.threads));
  require_host_memory(static_cast<double>(scratch_bytes_), "ordering the longest chain");
}

void Schedule::run(const Batch& batch, Answers answers, Spares& spares) const {
  const int threads = std::min(method_.threads, omp_get_max_threads());
  // One for each thread: only those that meet a long chain touch much of theirs.
  std::deque<Spares::Loan> scratch;
  for (int thread = 0; thread < threads; ++thread) scratch.emplace_back(spares, scratch_bytes_, Memory::host);
  if (threads == 1) {
    for (const Task& task : tasks_) run(batch, task, scratch[0].data(), answers);
    return;
  }
#pragma omp parallel for num_threads(threads) schedule(dynamic)
  for (const Task& task : tasks_) run(batch, task, scratch[omp_get_thread_num()].data(), answers);
}

void Schedule::run(const Batch& batch, const Task& task, std::byte* scratch, Answers answers) const {
  const auto chains = std::span(chains_).subspan(task.first, task.count);
  if (task.cubic) {
    const std::size_t lanes = cubic_lanes(method_.register_bytes);
    for (std::size_t i = 0; i < chains.size(); i += lanes) {
      cubic(batch, chains.subspan(i, std::min(lanes, chains.size() - i)), method_.register_bytes, scratch,
            answers);
    }
    return;
  }
  for (const std::size_t chain : chains) {
    answers.costs[chain] =
        hu_shing(batch[chain], batch.width(chain), scratch, answers.order_of(batch, chain));
  }
}

}  // namespace warpfit::chain
