#include "iterate/loop_cpu.hpp"

#include "core/element.hpp"
#include "model/planner.hpp"

namespace warpfit::on_cpu {
namespace {

/// The products have their own plan, and add the same time to each candidate.
bool plan_threads(const LapShape& lap, const LoopOptions& options, Explanation& explanation) {
  constexpr double vectors_per_pass = 5;
  constexpr double instructions_per_row = 12;
  const Profile profile = cpu_profile();
  const auto count = static_cast<double>(lap.passes.size());
  double rows = 0;
  double products = 0;
  for (const PassShape& pass : lap.passes) {
    rows += static_cast<double>(pass.rows) / count;
    products += pass.matrix != nullptr ? 1 : 0;
  }
  const Prediction product = explanation.candidates.empty() ? Prediction{} : explanation.chosen().prediction;
  const std::vector<int> counts = thread_counts(profile);
  std::vector<PricedCandidate> priced;
  for (const int threads : counts) {
    const Prediction sweeps = predict(profile, {.rounds = count,
                                                .blocks = static_cast<double>(threads),
                                                .bytes = vectors_per_pass * rows * bytes_of(lap.type),
                                                .instructions = instructions_per_row * rows});
    priced.push_back({"sweeps threads=" + std::to_string(threads),
                      {(sweeps.low_us + products * product.low_us) / lap.iterations,
                       (sweeps.high_us + products * product.high_us) / lap.iterations,
                       sweeps.low_us >= products * product.low_us ? sweeps.limit : product.limit},
                      0,
                      static_cast<double>(explanation.bytes)});
  }
  explanation.device = profile.device;
  explanation.profile = profile.source;
  explanation.candidates.clear();
  return counts[rank(priced, {0, options.candidate}, explanation)] > 1;
}

std::int64_t longest_product(const LapShape& lap) {
  std::int64_t rows = 0;
  for (const PassShape& pass : lap.passes) rows = std::max(rows, pass.matrix != nullptr ? pass.rows : 0);
  return rows;
}

}  // namespace

LoopPlan::LoopPlan(const LapShape& lap, const LoopOptions& options)
    : products(spmv_side(), lap.passes, lap.type, {}),
      explanation(products.explain()),
      threaded(plan_threads(lap, options, explanation)),
      y_(longest_product(lap) * bytes_of(lap.type), Memory::host) {
  explanation.bytes += y_.bytes();
}

const void* LoopPlan::multiply(std::size_t pass) const {
  const spmv::Layout* layout = products.layout(pass);
  if (layout == nullptr) return nullptr;
  layout->multiply(products.call(pass, y_.as<char>().data, nullptr));
  return y_.as<char>().data;
}

}  // namespace warpfit::on_cpu
