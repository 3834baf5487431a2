// Planning::measure, for every operation: it plans again with each of the best few candidates by name, times
// them, and keeps the fastest. Only one plan exists at a time, so it needs no more memory than the largest.
#pragma once

#include <functional>
#include <string>

#include "model/planner.hpp"
#include "model/stopwatch.hpp"

namespace warpfit {

struct Trials {
  std::string job;  ///< The operation, and whatever else decides its times that the features do not show.
  Wishes wishes;

  /// Releases the plan that the caller holds, makes the one for these words instead, and returns its
  /// explanation.
  std::function<Explanation&(const std::string& candidate)> plan;

  /// The time of one run of the plan that is held, in the terms of its prediction.
  std::function<double(const Patience&)> time_us;
};

/// Leaves the caller holding the chosen plan.
void plan_by_trials(const Trials& trials);

/// The same if `planning` asks for trials, and otherwise one call of `plan`.
inline void plan_by(Planning planning, const Trials& trials) {
  planning == Planning::measure ? plan_by_trials(trials)
                                : static_cast<void>(trials.plan(trials.wishes.candidate));
}

/// The time of `run`, which is queued on `stream` if the back end is the GPU.
double time_us(Backend backend, Stream stream, const std::function<void()>& run, const Patience& patience);

/// An array for a trial to read.
Buffer zeros(std::size_t bytes, Memory memory, Stream stream);

template <class Options>
Options with_candidate(Options options, const std::string& candidate) {
  options.candidate = candidate;
  return options;
}

inline Memory memory_of(Backend backend) { return backend == Backend::cuda ? Memory::device : Memory::host; }

}  // namespace warpfit
