// Plans and runs one case through the public interface, and checks the answer.
#pragma once

#include <string>

#include "apsp/reference.hpp"
#include "warpfit/apsp.hpp"

namespace warpfit::bench {

struct Timing {
  double plan_us = 0;
  double run_us = 0;
  double total_us = 0;
  double first_total_us =
      0;  ///< Also loads kernels and fills pools, so it counts only if it is the only one.
  int samples = 0;
  Explanation explanation;
  std::string error;
};

struct Patience {
  int samples = 5;
  double seconds = 0.5;  ///< No further sample starts after so long.
};

class Trial {
 public:
  /// An answer of more than `most_bytes` is streamed through the back end's memory.
  Trial(const Case& graph, const Reference& reference, Backend backend, ElementType type, double most_bytes);

  /// "matrix", "streamed" or "pairs".
  [[nodiscard]] const char* form() const;

  /// An empty candidate is the default plan. Each sample is a new plan and its first run.
  [[nodiscard]] Timing time(const std::string& candidate, Patience patience) const;

 private:
  void poison() const;
  [[nodiscard]] Distances answer() const;

  /// Copies the reference's rows to `found`, if that is set.
  void run(const ApspPlan& plan, SampledRows* found) const;
  void sample(const RowBlock& block, SampledRows& found) const;
  void sample(const PairBlock& block, SampledRows& found) const;

  const Case& graph_;
  const Reference& reference_;
  ApspOptions options_;
  Memory memory_;
  Buffer device_matrix_;
  Buffer answer_;
};

}  // namespace warpfit::bench
