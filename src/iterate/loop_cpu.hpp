// A loop on the CPU: each product, and then one sweep over the rows. See pass.hpp.
#pragma once

#include <array>
#include <tuple>
#include <vector>

#include "core/side.hpp"
#include "iterate/products.hpp"

namespace warpfit::on_cpu {

class LoopPlan {
 public:
  LoopPlan(std::span<const PassShape> passes, ElementType type, const LoopOptions& options);

  Products products;
  Explanation explanation;
  bool threaded;
};

template <class State, class T, class... Steps>
class Loop {
 public:
  Loop(const State&, const LoopOptions& options, Pass<T, Steps>... passes)
      : passes_(passes...),
        plan_(std::array<PassShape, sizeof...(Steps)>{passes...}, element_type<T>(), options) {}

  /// Goes round at most `laps` times. Returns whether a step ended the loop.
  bool run(State& state, std::uint32_t laps, Stream = nullptr) {
    const auto run_lap = [&](const auto&... passes) {
      std::size_t index = 0;
      return (run_pass(passes, index++, state) && ...);
    };
    for (std::uint32_t lap = 0; lap < laps; ++lap) {
      if (!std::apply(run_lap, passes_)) return true;
    }
    return false;
  }

  [[nodiscard]] const Explanation& explain() const { return plan_.explanation; }

 private:
  static constexpr std::int64_t chunk_rows = 2048;  ///< Fixed, so that the sums do not depend on the threads.
  static constexpr int ways = 4;                    ///< Sums that do not wait for each other.

  /// The state and the step are copies, which no store can change.
  template <class Step>
  static void sweep(const Step step, const State state, const T* product, std::int64_t row, std::int64_t end,
                    double* totals) {
    double sums[ways][Step::sums]{};
    for (; row + ways <= end; row += ways) {
#pragma GCC unroll 4
      for (int way = 0; way < ways; ++way)
        step.row(state, row + way, product != nullptr ? product[row + way] : T{}, sums[way]);
    }
    for (; row < end; ++row) step.row(state, row, product != nullptr ? product[row] : T{}, sums[0]);
    for (int k = 0; k < Step::sums; ++k) totals[k] = (sums[0][k] + sums[1][k]) + (sums[2][k] + sums[3][k]);
  }

  template <class Step>
  bool run_pass(const Pass<T, Step>& pass, std::size_t index, State& state) {
    const auto* product = static_cast<const T*>(plan_.products.multiply(index, nullptr));
    const std::int64_t chunks = divide_up(pass.rows, chunk_rows);
    partials_.resize(chunks * Step::sums);
#pragma omp parallel for schedule(static) if (plan_.threaded)
    for (std::int64_t chunk = 0; chunk < chunks; ++chunk) {
      sweep(pass.step, state, product, chunk * chunk_rows, std::min(pass.rows, (chunk + 1) * chunk_rows),
            &partials_[chunk * Step::sums]);
    }
    double totals[Step::sums]{};
    for (std::size_t i = 0; i < partials_.size(); ++i) totals[i % Step::sums] += partials_[i];
    return pass.step.finish(state, totals);
  }

  std::tuple<Pass<T, Steps>...> passes_;
  LoopPlan plan_;
  std::vector<double> partials_;
};

}  // namespace warpfit::on_cpu
