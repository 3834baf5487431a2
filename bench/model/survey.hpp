// Times every candidate of an operation, through the public interface, on inputs drawn by number.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gpu/race.hpp"
#include "model/families.hpp"

namespace warpfit::bench {

struct Survey {
  const Gpu& gpu;
  const Families& families;
  Draws draws;

  /// The median of a few calls, or a single one if it is long. `run` is first called once to warm up.
  [[nodiscard]] double us_of(const std::function<void()>& run) const;

  /// A sum over the start of a result, by which candidates must agree.
  template <class T>
  [[nodiscard]] double digest(const T* result, std::size_t size) const {
    double sum = 0;
    gpu.read(result, std::min<std::size_t>(size, 4096), [&](std::span<const T> part, std::size_t) {
      for (const T each : part)
        sum += std::abs(static_cast<double>(each)) < 1e30 ? std::abs(static_cast<double>(each)) : 0;
    });
    return sum;
  }
};

struct Timed {
  double us = 0;  ///< 0 if it cannot be told.
  double digest = 0;
};

/// A plan, and the way to time it.
struct Trial {
  Explanation explanation;
  std::function<Timed()> time;
};

/// Says whether to time a candidate, given the predicted time of the default plan.
using Patience = std::function<bool(const PricedCandidate& candidate, double best_us)>;

/// Passes by a case whose default plan is priced over `most_us`, and candidates that are long and far behind.
Patience up_to(double most_us);

/// Plans by default, and then as each candidate. Throws if results differ.
Measured try_all(const Label& label, const Patience& patience,
                 const std::function<Trial(const std::string& candidate)>& plan);

/// Each takes one case. It has no candidates if the draws gave nothing to time.
Measured survey_spmv(Survey& survey);
Measured survey_cg(Survey& survey);
Measured survey_pagerank(Survey& survey);
Measured survey_bfs(Survey& survey);
Measured survey_apsp(Survey& survey);
Measured survey_dense(Survey& survey);
Measured survey_steps(Survey& survey);
Measured survey_chain(Survey& survey);

}  // namespace warpfit::bench
