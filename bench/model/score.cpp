// Replays measured cases through the library's own planner.
#include <fmt/format.h>
#include <fmt/os.h>

#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "common/timing.hpp"
#include "model/clues.hpp"
#include "model/mappings.hpp"
#include "model/planner.hpp"
#include "model/tasks.hpp"

namespace warpfit::bench {
namespace {

using Candidates = std::vector<PricedCandidate>;

bool is_timed(const PricedCandidate& candidate) { return candidate.measured_us > 0; }

/// One that was passed by as hopeless counts at its predicted time.
double time_us(const PricedCandidate& candidate) {
  return is_timed(candidate) ? candidate.measured_us : candidate.prediction.middle_us();
}

double share_of_best(const Candidates& candidates, const PricedCandidate& taken) {
  double best_us = time_us(taken);
  for (const PricedCandidate& each : candidates)
    best_us = is_timed(each) ? std::min(best_us, each.measured_us) : best_us;
  return best_us / time_us(taken);
}

/// A candidate's name without the numbers that follow from the input.
std::string shape_of(std::string_view name) {
  std::string shape;
  while (!name.empty()) {
    const Word word = take_word(name);
    const bool follows = word.clue == "blocks=" || word.clue == "core=" || word.clue == "strips=" ||
                         word.clue == "width=" || word.clue == "columns=" || word.clue == "longest=" ||
                         word.clue.starts_with("bits=") || (word.clue == "lanes=" && shape == "csr ");
    if (!follows)
      shape += fmt::format("{}{} ", word.clue, word.clue.ends_with('=') ? fmt::format("{}", word.value) : "");
  }
  return shape;
}

struct Shares {
  std::vector<double> each;

  [[nodiscard]] double mean() const {
    return std::exp(std::transform_reduce(each.begin(), each.end(), 0.0, std::plus(),
                                          [](double share) { return std::log(share); }) /
                    static_cast<double>(each.size()));
  }

  [[nodiscard]] std::string text() const {
    return each.empty() ? "" : fmt::format("{:.3f}, {:.2f}", mean(), std::ranges::min(each));
  }
};

/// The most resident warps, and of those the largest block, as the occupancy calculator has it.
const PricedCandidate& most_occupied(const Profile& profile, const Candidates& ranked) {
  return *std::ranges::max_element(ranked, {}, [&](const PricedCandidate& each) {
    const Work& work = each.work;
    const double blocks = std::min(work.blocks / profile.multiprocessors, resident_blocks(profile, work));
    return std::pair(std::ceil(blocks * work.warps_per_block), work.warps_per_block);
  });
}

/// With hindsight, of the shapes that nine cases in ten offer. The others take the default plan.
Shares best_fixed(const std::vector<Candidates>& cases) {
  std::map<std::string, std::map<std::size_t, double>> shapes;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    for (const PricedCandidate& each : cases[i])
      shapes[shape_of(each.name)].emplace(i, share_of_best(cases[i], each));
  }
  Shares best;
  for (auto& [shape, found] : shapes) {
    if (10 * found.size() < 9 * cases.size()) continue;
    Shares shares;
    for (std::size_t i = 0; i < cases.size(); ++i)
      shares.each.push_back(found.contains(i) ? found[i] : share_of_best(cases[i], cases[i].front()));
    if (best.each.empty() || shares.mean() > best.mean()) best = shares;
  }
  return best;
}

/// Rows in blocks of the mean length plus its deviation, with the better unrolling. The other depths are
/// fixed.
std::optional<double> b2_share(const Candidates& candidates) {
  std::map<std::string, double> depths;
  for (const PricedCandidate& each : candidates) {
    if (!each.name.starts_with("packed")) continue;
    double& share = depths[each.name.substr(0, each.name.rfind(' '))];
    share = std::max(share, share_of_best(candidates, each));
  }
  if (depths.size() > 2) depths.erase("packed depth=16");
  if (depths.size() > 1) depths.erase("packed depth=128");
  return depths.empty() ? std::nullopt : std::optional(depths.begin()->second);
}

struct Intervals {
  double inside = 0;
  std::vector<double> half_widths;
  std::vector<double> errors;

  void add(const PricedCandidate& candidate) {
    if (!is_timed(candidate)) return;
    const Prediction& time = candidate.prediction;
    inside += time.low_us <= candidate.measured_us && candidate.measured_us <= time.high_us ? 1 : 0;
    half_widths.push_back(time.high_us / time.middle_us() - 1);
    errors.push_back(std::abs(time.middle_us() / candidate.measured_us - 1));
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("{} | {:.0f}% | {:.1f}% | {:.1f}%", errors.size(),
                       100 * inside / static_cast<double>(errors.size()), 100 * median(half_widths),
                       100 * median(errors));
  }
};

struct Operation {
  std::vector<Candidates> cases;  ///< Ranked.
  std::vector<double> choosing_us;
};

void print_intervals(const std::map<std::string, Operation>& operations) {
  fmt::print(
      "| Operation | Runs | Inside | Median half-width | Median error | Default plans inside "
      "|\n|---|---|---|---|---|---|\n");
  for (const auto& [name, operation] : operations) {
    Intervals all, chosen;
    for (const Candidates& candidates : operation.cases) {
      chosen.add(candidates.front());
      for (const PricedCandidate& each : candidates) all.add(each);
    }
    fmt::print("| {} | {} | {:.0f}% |\n", name, all.text(),
               100 * chosen.inside / static_cast<double>(chosen.errors.size()));
  }
}

void print_choices(const Profile& profile, const std::map<std::string, Operation>& operations) {
  fmt::print(
      "\nShare of the best candidate's speed: geometric mean, worst\n\n"
      "| Operation | Cases | Default plan | Cases under 0.8 | Highest occupancy | Best fixed shape | B2 rule "
      "| Choosing, us: median, most |\n"
      "|---|---|---|---|---|---|---|---|\n");
  for (const auto& [name, operation] : operations) {
    Shares chosen, occupied, b2;
    for (const Candidates& candidates : operation.cases) {
      chosen.each.push_back(share_of_best(candidates, candidates.front()));
      occupied.each.push_back(share_of_best(candidates, most_occupied(profile, candidates)));
      if (const auto share = b2_share(candidates)) b2.each.push_back(*share);
    }
    fmt::print("| {} | {} | {} | {} | {} | {} | {} | {:.0f}, {:.0f} |\n", name, operation.cases.size(),
               chosen.text(), std::ranges::count_if(chosen.each, [](double share) { return share < 0.8; }),
               occupied.text(), best_fixed(operation.cases).text(), b2.text(), median(operation.choosing_us),
               std::ranges::max(operation.choosing_us));
  }
}

void print_large(const std::map<std::string, Intervals>& shapes) {
  fmt::print(
      "\n| 8,192 vertices or more | Runs | Inside | Median half-width | Median error | Worst error "
      "|\n|---|---|---|---|---|---|\n");
  for (const auto& [shape, runs] : shapes) {
    if (!runs.errors.empty())
      fmt::print("| {}| {} | {:.1f}% |\n", shape, runs.text(), 100 * std::ranges::max(runs.errors));
  }
}

}  // namespace

void print_clues(const Profile& profile, const std::vector<Measured>& cases) {
  for (std::size_t number = 0; number < cases.size(); ++number) {
    const Measured& measured = cases[number];
    for (PricedCandidate candidate : measured.candidates) {
      if (measured.label.held_out || !is_timed(candidate)) continue;
      candidate.prediction = predict(profile, candidate.work);
      const Prediction& time = candidate.prediction;
      fmt::print(
          R"({{"major": {}, "case": {}, "operation": "{}", "family": "{}", "candidate": "{}", "guessed": {}, "us": {}, "low": {}, "high": {})",
          profile.major, number, measured.operation, measured.label.family, candidate.name,
          candidate.work.most_rounds > 0, candidate.measured_us, time.low_us, time.high_us);
      const char* before = R"(, "clues": {)";
      for (const Feature& clue : clues_of(profile, measured.features, candidate))
        fmt::print(R"({}"{}": {:.7g})", std::exchange(before, ", "), clue.name, clue.value);
      fmt::print("}}}}\n");
    }
  }
}

void print_scores(const Profile& profile, const std::vector<Measured>& cases, const std::string& points) {
  std::map<std::string, Operation> operations;
  std::map<std::string, Intervals> large;
  std::string lines = "operation,case,candidate,low_us,high_us,measured_us\n";
  for (const Measured& measured : cases) {
    if (!measured.label.held_out || std::ranges::none_of(measured.candidates, is_timed)) continue;
    Explanation explanation;
    Operation& operation = operations[measured.operation];
    operation.choosing_us.push_back(settled_us([&] {
      explanation = {.features = measured.features};
      return elapsed_us([&] { choose(profile, measured.candidates, {}, explanation); });
    }));
    operation.cases.push_back(explanation.candidates);
    for (const PricedCandidate& each : explanation.candidates) {
      if (measured.operation == "dense" && measured.features.front().value >= 8192)
        large[shape_of(each.name)].add(each);
      if (!is_timed(each)) continue;
      lines += fmt::format("{},{},{},{:.5g},{:.5g},{:.5g}\n", measured.operation, measured.label.name,
                           each.name, each.prediction.low_us, each.prediction.high_us, each.measured_us);
    }
  }
  fmt::print("{}: {}\n\n", profile.device, profile.source);
  print_intervals(operations);
  print_choices(profile, operations);
  print_large(large);
  if (!points.empty()) fmt::output_file(points).print("{}", lines);
}

}  // namespace warpfit::bench
