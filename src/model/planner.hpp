// The planner of every operation: it prices candidates, builds the cheapest, and records why. Nothing is run
// on trial. An operation gains an algorithm by offering one more candidate.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/interval.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit {

/// One algorithm with its layout and launch shape.
template <class Built>
struct Candidate {
  std::string name;
  Work work;
  double setup_us = 0;
  std::function<Built()> build;
  double bytes = 0;  ///< What it will hold.
};

struct Wishes {
  std::int64_t runs = 0;  ///< 0 is so many that set-up does not count.
  std::string candidate;  ///< The first words of a name, or empty for any.
};

/// Fills in each candidate's prediction, from its work and the input's features.
void price(const Profile& profile, std::span<const Feature> features, std::span<PricedCandidate> candidates);

/// Fills in the explanation's candidates and reason, and returns the index of the winner.
std::size_t rank(std::vector<PricedCandidate> priced, const Wishes& wishes, Explanation& explanation);

/// Prices and ranks. The explanation must have its features already.
std::size_t choose(const Profile& profile, std::vector<PricedCandidate> candidates, const Wishes& wishes,
                   Explanation& explanation);

template <class Built>
std::size_t choose(const Profile& profile, const std::vector<Candidate<Built>>& candidates,
                   const Wishes& wishes, Explanation& explanation) {
  std::vector<PricedCandidate> described;
  described.reserve(candidates.size());
  for (const auto& each : candidates)
    described.push_back({each.name, {}, each.setup_us, each.bytes, each.work});
  return choose(profile, std::move(described), wishes, explanation);
}

template <class Built>
Built build_cheapest(const Profile& profile, const std::vector<Candidate<Built>>& candidates,
                     const Wishes& wishes, Explanation& explanation) {
  return candidates[choose(profile, candidates, wishes, explanation)].build();
}

}  // namespace warpfit
