#include "apsp/trial.hpp"

#include <memory>

#include "common/timing.hpp"

namespace warpfit::bench {
namespace {

std::size_t entry_bytes(ElementType type) { return type == ElementType::f64 ? 8 : 4; }

/// Some entries of an array in any memory.
std::vector<double> fetch(const Array& array, std::size_t first, std::size_t count) {
  std::vector<double> values(count);
  const auto widen = [&]<class T>(std::vector<T> own) {
    copy_bytes(own.data(), static_cast<const T*>(array.data) + first, count * sizeof(T));
    std::ranges::transform(own, values.begin(),
                           [](T x) { return x == unreachable<T> ? HUGE_VAL : static_cast<double>(x); });
  };
  if (array.type == ElementType::i32) widen(std::vector<std::int32_t>(count));
  if (array.type == ElementType::f32) widen(std::vector<float>(count));
  if (array.type == ElementType::f64) widen(std::vector<double>(count));
  return values;
}

}  // namespace

Trial::Trial(const Case& graph, const Reference& reference, Backend backend, ElementType type,
             double most_bytes)
    : graph_(graph),
      reference_(reference),
      options_{.backend = backend, .type = type, .limit = graph.limit, .pairs = graph.wants_pairs},
      memory_(backend == Backend::cuda ? Memory::device : Memory::host) {
  if (!graph.sources.empty()) options_.sources = graph.sources;
  if (graph.is_dense() && memory_ == Memory::device) {
    device_matrix_ = Buffer(graph.matrix.bytes(), memory_);
    copy_bytes(device_matrix_.as<char>().data, graph.matrix.as<char>().data, graph.matrix.bytes());
  }
  const double bytes = 1.0 * graph.rows() * graph.vertices * entry_bytes(type);
  if (!graph.wants_pairs && bytes <= most_bytes) answer_ = Buffer(static_cast<std::size_t>(bytes), memory_);
}

const char* Trial::form() const {
  return graph_.wants_pairs ? "pairs" : answer_.bytes() > 0 ? "matrix" : "streamed";
}

Distances Trial::answer() const {
  if (options_.type == ElementType::i32) return answer_.as<std::int32_t>();
  return options_.type == ElementType::f32 ? Distances(answer_.as<float>()) : answer_.as<double>();
}

/// All bits set is -1 or NaN. On the device, each copy doubles the part that is poisoned.
void Trial::poison() const {
  constexpr std::size_t piece = 1 << 20;
  char* const data = answer_.as<char>().data;
  const std::size_t bytes = answer_.bytes();
  if (memory_ == Memory::host) {
#pragma omp parallel for
    for (std::size_t done = 0; done < bytes; done += piece) {
      std::fill_n(data + done, std::min(piece, bytes - done), '\xff');
    }
    return;
  }
  copy_bytes(data, std::string(piece, '\xff').data(), std::min(piece, bytes));
  for (std::size_t done = piece; done < bytes; done *= 2) {
    copy_bytes(data + done, data, std::min(done, bytes - done));
  }
}

void Trial::sample(const RowBlock& block, SampledRows& found) const {
  for (const auto& [row, expected] : reference_.rows()) {
    if (row < block.first_row || row >= block.first_row + block.rows) continue;
    found[row] = fetch(block.distances, (row - block.first_row) * expected.size(), expected.size());
  }
}

void Trial::sample(const PairBlock& block, SampledRows& found) const {
  for (const auto& [row, expected] : reference_.rows()) {
    if (row < block.first_row || row >= block.first_row + block.rows) continue;
    const std::int64_t* const offsets = block.offsets.data + (row - block.first_row);
    const std::vector<double> distances = fetch(block.distances, offsets[0], offsets[1] - offsets[0]);
    found[row].assign(expected.size(), HUGE_VAL);
    for (std::size_t i = 0; i < distances.size(); ++i) {
      found[row].at(block.columns.data[offsets[0] + i]) = distances[i];
    }
  }
}

void Trial::run(const ApspPlan& plan, SampledRows* found) const {
  const auto take = [&](const auto& block) {
    if (found != nullptr) sample(block, *found);
  };
  if (graph_.wants_pairs) return plan.for_each_pair_block(take);
  if (answer_.bytes() == 0) return plan.for_each_block(take, {memory_});
  plan.distances(answer());
}

Timing Trial::time(const std::string& candidate, Patience patience) const {
  ApspOptions options = options_;
  options.candidate = candidate;
  const GraphView graph = graph_.view(device_matrix_.bytes() > 0 ? device_matrix_ : graph_.matrix);
  Timing timing;
  SampledRows found;
  std::vector<double> plans, runs, totals;
  for (double spent_us = 0; std::ssize(totals) <= patience.samples && spent_us <= 1e6 * patience.seconds;) {
    std::unique_ptr<ApspPlan> plan;
    spent_us += elapsed_us([&] { poison(); });
    plans.push_back(elapsed_us([&] { plan = std::make_unique<ApspPlan>(graph, options); }));
    // Blocks can be read only while they are timed, so those of the first run are.
    runs.push_back(elapsed_us([&] { run(*plan, totals.empty() ? &found : nullptr); }));
    spent_us += totals.emplace_back(plans.back() + runs.back());
    timing.explanation = plan->explain();
  }
  if (const Distances whole = answer(); whole.size > 0) {
    RowBlock block{0, graph_.rows(), Span<const float>(static_cast<float*>(whole.data), whole.size, memory_)};
    block.distances.type = whole.type;
    sample(block, found);
  }
  timing.error = reference_.first_error(found, options.type);
  timing.first_total_us = totals.front();
  const int first = totals.size() > 1 ? 1 : 0;
  timing.samples = static_cast<int>(totals.size()) - first;
  timing.plan_us = median({plans.begin() + first, plans.end()});
  timing.run_us = median({runs.begin() + first, runs.end()});
  timing.total_us = median({totals.begin() + first, totals.end()});
  return timing;
}

}  // namespace warpfit::bench
