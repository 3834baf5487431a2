// How the CPU's threads share chains. Those up to some length go to the cubic method, and the rest to Hu and
// Shing's.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "chain/batch.hpp"
#include "chain/common.hpp"

namespace warpfit::chain {

/// The lengths at which the planner tries the change of method. Past the last, the cubic one never wins.
inline constexpr std::array<std::size_t, 8> cubic_limits{4, 8, 12, 16, 24, 32, 48, 64};

/// Of some of a batch's chains.
struct Features {
  Features(const Batch& batch, const std::vector<std::size_t>& chains);

  std::size_t matrices = 0;
  std::size_t longest = 0;
  std::size_t wide_matrices = 0;
  std::array<std::size_t, cubic_limits.back() + 1> short_chains{};  ///< Of `Width::real`, by length.
};

struct Method {
  std::size_t cubic_limit = 0;  ///< 0 leaves every chain to Hu and Shing.
  int register_bytes = 0;
  int threads = 1;
};

Work work_of(const Features& features, const Method& method);

class Schedule {
 public:
  Schedule(const Batch& batch, std::vector<std::size_t> chains, Method method);

  [[nodiscard]] bool empty() const { return chains_.empty(); }
  [[nodiscard]] std::size_t bytes() const {
    return chains_.size() * sizeof(std::size_t) + tasks_.size() * sizeof(Task);
  }

  void run(const Batch& batch, Answers answers, Spares& spares) const;

 private:
  /// What a thread takes at a time: a run of the schedule's chains, all for one method.
  struct Task {
    std::size_t first;
    std::size_t count;
    bool cubic;
  };

  void run(const Batch& batch, const Task& task, std::byte* scratch, Answers answers) const;

  Method method_;
  std::vector<std::size_t> chains_;
  std::vector<Task> tasks_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace warpfit::chain
