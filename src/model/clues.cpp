#include "model/clues.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "model/mappings.hpp"

namespace warpfit {

Traits traits_of(const Profile& profile, const PricedCandidate& candidate) {
  const Work& work = candidate.work;
  const auto& times = candidate.prediction.mappings_us;
  const Mapping mapping = mappings_of(profile, work)[1];
  const Round round = round_of(profile, work, mapping);
  const double us = round.us();
  const double blocks_each = work.blocks / profile.multiprocessors;
  const auto& [memory, cache, issue, latency, start] = round.alone_us;
  const std::array values{times[1],
                          us,
                          round.barrier_us / us,
                          memory / us,
                          cache / us,
                          issue / us,
                          latency / us,
                          start / us,
                          work.other_us / times[1],
                          times.back() / times.front(),
                          static_cast<double>(work.barrier),
                          static_cast<double>(work.warps_per_block),
                          blocks_each,
                          blocks_each * work.warps_per_block,
                          blocks_each / resident_blocks(profile, work),
                          work.bytes / profile.cache_bytes,
                          work.gathered_bytes / profile.cache_bytes,
                          work.gathers / (work.bytes + 1),
                          work.instructions / (work.bytes + 1),
                          work.chain,
                          work.longest_chain};
  static_assert(values.size() == trait_names.size());
  Traits traits;
  std::ranges::transform(values, traits.begin(), [](double value) { return static_cast<float>(value); });
  return traits;
}

Word take_word(std::string_view& name) {
  const std::string_view word = name.substr(0, name.find(' '));
  name.remove_prefix(std::min(name.size(), word.size() + 1));
  const std::size_t key = word.find('=') + 1;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(word.data() + key, word.data() + word.size(), number);
  if (key == 0 || error != std::errc() || end != word.data() + word.size()) return {word};
  return {word.substr(0, key), static_cast<float>(number)};
}

std::string clue_name(const Feature& feature) {
  std::string name = feature.name;
  std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == ','; }, '_');
  return name;
}

std::vector<Feature> clues_of(const Profile& profile, std::span<const Feature> features,
                              const PricedCandidate& candidate) {
  std::vector<Feature> clues;
  clues.reserve(trait_names.size() + features.size());
  const Traits traits = traits_of(profile, candidate);
  for (std::size_t i = 0; i < traits.size(); ++i) clues.push_back({std::string(trait_names[i]), traits[i]});
  for (std::string_view name = candidate.name; !name.empty();) {
    const Word word = take_word(name);
    clues.push_back({'@' + std::string(word.clue), word.value});
  }
  for (const Feature& feature : features) clues.push_back({clue_name(feature), feature.value});
  return clues;
}

}  // namespace warpfit
