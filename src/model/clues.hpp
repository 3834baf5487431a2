// What the learned model is told of a candidate: traits of its work, the words of its name, and the input's
// features. Traits are relative to the device, so that what was learned on one card holds on the next.
#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.hpp"
#include "warpfit/explanation.hpp"

namespace warpfit {

inline constexpr auto trait_names = std::to_array<std::string_view>(
    {"model_us",     "round_us",      "barrier_share",  "memory_share",        "cache_share",
     "issue_share",  "latency_share", "start_share",    "other_share",         "imbalance",
     "barrier",      "warps_a_block", "blocks_each",    "warps_each",          "waves",
     "cache_fill",   "gathered_fill", "gathers_a_byte", "instructions_a_byte", "chain",
     "longest_chain"});

using Traits = std::array<float, trait_names.size()>;

/// The candidate has the analytic model's prediction.
Traits traits_of(const Profile& profile, const PricedCandidate& candidate);

/// "depth=8" is the clue "depth=" with the value 8. Any other word is a clue of its own, with the value 1.
struct Word {
  std::string_view clue;
  float value = 1;
};

/// Removes the first word from `name`.
Word take_word(std::string_view& name);

/// A feature's name as one word.
std::string clue_name(const Feature& feature);

/// All three kinds by name, for training.
std::vector<Feature> clues_of(const Profile& profile, std::span<const Feature> features,
                              const PricedCandidate& candidate);

}  // namespace warpfit
