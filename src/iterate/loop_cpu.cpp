#include "iterate/loop_cpu.hpp"

#include "core/element.hpp"
#include "model/planner.hpp"

namespace warpfit::on_cpu {
namespace {

/// The products have their own plan, and add the same time to each candidate.
bool plan_threads(std::span<const PassShape> passes, ElementType type, const LoopOptions& options,
                  Explanation& explanation) {
  constexpr double vectors_per_pass = 5;
  constexpr double instructions_per_row = 12;
  const Profile profile = cpu_profile();
  const auto count = static_cast<double>(passes.size());
  double rows = 0;
  double products = 0;
  for (const PassShape& pass : passes) {
    rows += static_cast<double>(pass.rows) / count;
    products += pass.matrix != nullptr ? 1 : 0;
  }
  const Prediction product = explanation.candidates.empty() ? Prediction{} : explanation.chosen().prediction;
  const std::vector<int> counts = thread_counts(profile);
  std::vector<PricedCandidate> priced;
  for (const int threads : counts) {
    const Prediction sweeps = predict(profile, {.rounds = count,
                                                .blocks = static_cast<double>(threads),
                                                .bytes = vectors_per_pass * rows * bytes_of(type),
                                                .instructions = instructions_per_row * rows});
    priced.push_back({"sweeps threads=" + std::to_string(threads),
                      {(sweeps.low_us + products * product.low_us) / options.iterations_per_lap,
                       (sweeps.high_us + products * product.high_us) / options.iterations_per_lap,
                       sweeps.low_us >= products * product.low_us ? sweeps.limit : product.limit}});
  }
  explanation.device = profile.device;
  explanation.profile = profile.source;
  explanation.candidates.clear();
  return counts[rank(priced, {0, options.candidate}, explanation)] > 1;
}

}  // namespace

LoopPlan::LoopPlan(std::span<const PassShape> passes, ElementType type, const LoopOptions& options)
    : products(spmv_side(), Memory::host, passes, type, {}),
      explanation(products.explain()),
      threaded(plan_threads(passes, type, options, explanation)) {}

}  // namespace warpfit::on_cpu
