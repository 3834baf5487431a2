// A loop on the CPU: each product, and then one sweep over the rows. See pass.hpp.
#pragma once

#include <functional>
#include <vector>

#include "core/shares.hpp"
#include "core/side.hpp"
#include "iterate/products.hpp"

namespace warpfit::on_cpu {

class LoopPlan {
 public:
  LoopPlan(const LapShape& lap, const LoopOptions& options);

  /// Returns where the pass's product is, or null if it has none.
  [[nodiscard]] const void* multiply(std::size_t pass) const;

  Products products;
  Explanation explanation;
  bool threaded;

 private:
  Buffer y_;
};

template <class State>
class Loop {
 public:
  /// The first lap is for a GPU.
  template <class Held, class... Passes>
  Loop(const LoopOptions& options, const Held&, const Lap<Passes...>& lap)
      : plan_(lap.shape(), options), run_lap_([lap](Loop& loop, State& state) {
          std::size_t index = 0;
          return std::apply(
              [&](const auto&... passes) { return (loop.run_pass(passes, index++, state) && ...); },
              lap.passes);
        }) {}

  /// Goes round at most `laps` times. Returns whether a step ended the loop.
  bool run(State& state, std::uint32_t laps, Stream = nullptr) {
    for (std::uint32_t lap = 0; lap < laps; ++lap) {
      if (!run_lap_(*this, state)) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_resident() const { return false; }
  [[nodiscard]] const Explanation& explain() const { return plan_.explanation; }

 private:
  static constexpr std::int64_t chunk_rows = 2048;  ///< Fixed, so that the sums do not depend on the threads.
  static constexpr int strip_rows = 256;            ///< Their terms stay in the first cache.
  static constexpr int ways = 8;                    ///< Sums that do not wait for each other.

  /// The state and the step are copies, which no store can change. Rows do not depend on each other, and
  /// their terms are added afterwards, so that both loops run on vectors.
  template <bool Multiplies, class T, class Step>
  static void sweep(const Step step, const State state, const T* product, std::uint32_t first,
                    std::uint32_t end, double* totals) {
    double sums[Step::sums][ways]{};
    for (; first < end; first += strip_rows) {
      double terms[Step::sums][strip_rows];
      const std::uint32_t last = std::min(first + strip_rows, end);
#pragma GCC ivdep
      for (std::uint32_t row = first, i = 0; row < last; ++row, ++i) {
        double own[Step::sums];
        std::fill_n(own, Step::sums, -0.0);  // Adding to it costs nothing.
        step.row(state, row, Multiplies ? product[row] : T{}, own);
        for (int k = 0; k < Step::sums; ++k) terms[k][i] = own[k];
      }
      const auto count = static_cast<int>(last - first);
      for (int k = 0; k < Step::sums; ++k) {
        std::fill(terms[k] + count, terms[k] + round_up(count, ways), 0);
        for (int i = 0; i < count; i += ways) {
          for (int way = 0; way < ways; ++way) sums[k][way] += terms[k][i + way];
        }
      }
    }
    for (int k = 0; k < Step::sums; ++k) totals[k] = std::accumulate(sums[k], sums[k] + ways, 0.0);
  }

  template <class T, class Step, int Vectors>
  bool run_pass(const Pass<T, Step, Vectors>& pass, std::size_t index, State& state) {
    const auto* product = static_cast<const T*>(plan_.multiply(index));
    const std::int64_t chunks = divide_up(pass.rows, chunk_rows);
    partials_.resize(chunks * Step::sums);
    in_shares(plan_.threaded ? omp_get_max_threads() : 1, [&](int share, int shares) {
      for (std::int64_t chunk = chunks * share / shares; chunk < chunks * (share + 1) / shares; ++chunk) {
        sweep<(Vectors > 0)>(pass.step, state, product, chunk * chunk_rows,
                             std::min(pass.rows, (chunk + 1) * chunk_rows), &partials_[chunk * Step::sums]);
      }
    });
    double totals[Step::sums]{};
    for (std::size_t i = 0; i < partials_.size(); ++i) totals[i % Step::sums] += partials_[i];
    return pass.step.finish(state, totals);
  }

  LoopPlan plan_;
  std::function<bool(Loop&, State&)> run_lap_;
  std::vector<double> partials_;
};

}  // namespace warpfit::on_cpu
