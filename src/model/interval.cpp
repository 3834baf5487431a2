#include "model/interval.hpp"

#include <algorithm>

#include "model/mappings.hpp"

namespace warpfit {
namespace {

std::string_view limit_of(const Work& work, const Round& round) {
  const auto* worst = std::ranges::max_element(round.alone_us);
  if (work.other_us > work.rounds * std::max(*worst, round.barrier_us)) return "serial steps";
  if (round.barrier_us > *worst) return work.barrier == Barrier::launch ? "the launch" : "barriers";
  return resources[worst - round.alone_us.begin()];
}

}  // namespace

Prediction predict(const Profile& profile, const Work& work) {
  const double once_us = work.other_us + (work.barrier == Barrier::launch ? 0 : profile.launch_us);
  const auto mappings = mappings_of(profile, work);
  Prediction prediction;
  std::array<double, mappings.size()> round_us{};
  for (std::size_t i = 0; i < mappings.size(); ++i) {
    const Round round = round_of(profile, work, mappings[i]);
    if (i == 0) prediction.limit = limit_of(work, round);
    round_us[i] = round.us();
    prediction.mappings_us[i] = once_us + work.rounds * round_us[i];
  }
  const bool guessed = work.most_rounds > 0;
  prediction.low_us =
      (once_us + (guessed ? work.fewest_rounds : work.rounds) * round_us.front()) / profile.doubt;
  prediction.high_us =
      (once_us + (guessed ? work.most_rounds : work.rounds) * round_us.back()) * profile.doubt;
  return prediction;
}

double streaming_us(const Profile& profile, double bytes, int steps) {
  return bytes / profile.memory_bytes_per_us + steps * profile.host_wait_us;
}

}  // namespace warpfit
