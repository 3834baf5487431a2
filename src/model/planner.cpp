#include "model/planner.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "model/learned.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

/// A name's first word. The rest are its settings.
std::string algorithm_of(const PricedCandidate& candidate) {
  return candidate.name.substr(0, candidate.name.find(' '));
}

double cost_us(const PricedCandidate& candidate, const Wishes& wishes) {
  const double setup_us = wishes.runs > 0 ? candidate.setup_us / static_cast<double>(wishes.runs) : 0;
  return candidate.prediction.middle_us() + setup_us;
}

[[noreturn]] void refuse(const std::vector<PricedCandidate>& priced, const std::string& wanted) {
  std::set<std::string> algorithms;
  for (const auto& candidate : priced) algorithms.insert(algorithm_of(candidate));
  std::string message = "no candidate for this input and device is called '" + wanted + "'; names start with";
  for (const auto& algorithm : algorithms) message += " '" + algorithm + "'";
  throw InputError(message);
}

std::string reason_for_first(const std::vector<PricedCandidate>& ranked, const Wishes& wishes) {
  const PricedCandidate& winner = ranked.front();
  std::string reason = "It has the least predicted time";
  if (wishes.runs > 0) {
    reason += " for its set-up and " + std::to_string(wishes.runs) + (wishes.runs == 1 ? " run" : " runs");
  }
  if (!wishes.candidate.empty()) reason += " of those called '" + wishes.candidate + "'";
  reason += ", and is limited by " + winner.prediction.limit + ".";
  const auto rival = std::ranges::find_if(
      ranked, [&](const PricedCandidate& other) { return algorithm_of(other) != algorithm_of(winner); });
  if (rival == ranked.end()) return reason;
  const auto percent = std::lround(100 * (cost_us(*rival, wishes) / cost_us(winner, wishes) - 1));
  return reason + " The best '" + algorithm_of(*rival) + "' would take " + std::to_string(std::abs(percent)) +
         (percent < 0 ? "% less" : "% more") + ", limited by " + rival->prediction.limit + ".";
}

}  // namespace

void price(const Profile& profile, std::span<const Feature> features, std::span<PricedCandidate> candidates) {
  for (PricedCandidate& candidate : candidates) candidate.prediction = predict(profile, candidate.work);
  if (profile.backend == Backend::cuda) correct(profile, features, candidates);
}

std::size_t choose(const Profile& profile, std::vector<PricedCandidate> candidates, const Wishes& wishes,
                   Explanation& explanation) {
  explanation.device = profile.device;
  explanation.profile = profile.source;
  price(profile, explanation.features, candidates);
  return rank(std::move(candidates), wishes, explanation);
}

std::size_t rank(std::vector<PricedCandidate> priced, const Wishes& wishes, Explanation& explanation) {
  std::vector<std::size_t> order(priced.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return cost_us(priced[i], wishes); });
  const auto winner = std::ranges::find_if(order, [&](std::size_t i) {
    return wishes.candidate.empty() || (priced[i].name + ' ').starts_with(wishes.candidate + ' ');
  });
  if (winner == order.end()) refuse(priced, wishes.candidate);
  std::rotate(order.begin(), winner, winner + 1);
  for (const std::size_t i : order) explanation.candidates.push_back(std::move(priced[i]));
  explanation.reason = reason_for_first(explanation.candidates, wishes);
  return order.front();
}

}  // namespace warpfit
