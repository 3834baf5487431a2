#include "model/trials.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <set>

#include "core/gpu.hpp"
#include "core/words.hpp"
#include "model/choices.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

/// More would find the fastest more often, but each costs a whole planning.
constexpr std::size_t most_trials = 8;

/// No trial starts that would end later than this after planning began.
constexpr double most_us = 5e6;

constexpr Patience patience{.sample_us = 1e3, .total_us = 300e3, .samples = 7};

class Contest {
 public:
  explicit Contest(const Trials& trials)
      : trials_(trials),
        made_(&trials.plan(trials.wishes.candidate)),
        estimate_(*made_),
        planning_us_(spent_us()) {}

  void decide() {
    const std::string shape = shape_of(trials_.job, trials_.wishes, estimate_);
    if (const Choice choice = recall(shape); adopt(choice)) {
      return conclude(reason_for_winner() + " Those times are remembered from an input of this shape.");
    }
    const std::vector<std::size_t> field = contenders();
    if (field.size() < 2) return keep_estimate("No other interval overlaps it, so nothing was timed.");
    const Choice choice = race(field);
    if (choice.size() < 2 || !adopt(choice)) {
      return keep_estimate(join("No rival could be timed within the memory and ", most_us / 1e6, " s."));
    }
    const std::size_t left = field.size() - choice.size();
    conclude(reason_for_winner() +
             (left > 0 ? join(" Of those that overlap the best, ", left, " more went untimed.") : "") +
             remember(shape, choice));
  }

 private:
  [[nodiscard]] double spent_us() const {
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start_).count();
  }

  [[nodiscard]] double setup_share_us(const PricedCandidate& candidate) const {
    return trials_.wishes.runs > 0 ? candidate.setup_us / static_cast<double>(trials_.wishes.runs) : 0;
  }

  /// The model's choice, then the best of each other algorithm, then the rest.
  [[nodiscard]] std::vector<std::size_t> contenders() const {
    const double worst_us = estimate_.chosen().prediction.high_us + setup_share_us(estimate_.chosen());
    const std::string& wanted = trials_.wishes.candidate;
    std::vector<std::size_t> field;
    std::set<std::string> algorithms;
    for (std::size_t i = 0; i < estimate_.candidates.size(); ++i) {
      const PricedCandidate& each = estimate_.candidates[i];
      if (each.prediction.low_us + setup_share_us(each) > worst_us) continue;
      if (!wanted.empty() && !(each.name + ' ').starts_with(wanted + ' ')) continue;
      const bool leads = algorithms.insert(each.name.substr(0, each.name.find(' '))).second;
      field.insert(leads ? field.begin() + std::ssize(algorithms) - 1 : field.end(), i);
    }
    return field;
  }

  /// Returns false if the candidate is no longer offered, or does not fit.
  bool hold(const std::string& name) {
    if (made_ != nullptr && made_->chosen().name == name) return true;
    made_ = nullptr;
    try {
      made_ = &trials_.plan(name);
    } catch (const InputError&) {
      return false;
    } catch (const LimitError&) {
      return false;
    }
    return made_->chosen().name == name;
  }

  [[nodiscard]] double trial_us(std::size_t index) const {
    return planning_us_ + estimate_.candidates[index].prediction.middle_us();
  }

  Choice race(const std::vector<std::size_t>& field) {
    Choice choice;
    if (spent_us() + trial_us(field[0]) + trial_us(field[1]) > most_us) return choice;
    for (const std::size_t index : field) {
      const std::string& name = estimate_.candidates[index].name;
      if (choice.size() == most_trials) break;
      if (spent_us() + trial_us(index) > most_us || !hold(name)) continue;
      try {
        choice.push_back({name, trials_.time_us(patience)});
      } catch (const LimitError&) {
        continue;  // The plan fits, but not beside the arrays of a run.
      }
    }
    std::ranges::stable_sort(choice, {},
                             [&](const Timed& each) { return each.us + setup_share_us(*find(each.name)); });
    return choice;
  }

  std::vector<PricedCandidate>::iterator find(const std::string& name) {
    return std::ranges::find(estimate_.candidates, name, &PricedCandidate::name);
  }

  /// Holds its winner, and notes its times, if it still applies.
  bool adopt(const Choice& choice) {
    auto& candidates = estimate_.candidates;
    if (choice.empty() || find(choice.front().name) == candidates.end() || !hold(choice.front().name))
      return false;
    favourite_ = estimate_.chosen().name;
    for (const Timed& each : choice) {
      if (const auto timed = find(each.name); timed != candidates.end()) timed->measured_us = each.us;
    }
    const auto winner = find(choice.front().name);
    std::rotate(candidates.begin(), winner, winner + 1);
    return true;
  }

  std::string reason_for_winner() {
    const PricedCandidate& winner = estimate_.chosen();
    const auto timed =
        std::ranges::count_if(estimate_.candidates, [](const auto& each) { return each.measured_us > 0; });
    std::string reason = join("It was the fastest of ", timed, " that were timed",
                              trials_.wishes.runs > 0 ? ", counting the model's time to set each up" : "");
    const PricedCandidate& favourite = *find(favourite_);
    if (&favourite == &winner) return reason + ", as the model predicted.";
    if (favourite.measured_us == 0) return reason + ".";
    const auto percent = std::lround(100 * ((favourite.measured_us + setup_share_us(favourite)) /
                                                (winner.measured_us + setup_share_us(winner)) -
                                            1));
    return reason + join(". The model's choice, '", favourite_, "', took ", percent, "% more.");
  }

  void keep_estimate(const std::string& why) {
    if (made_ == nullptr || made_->chosen().name != estimate_.chosen().name)
      made_ = &trials_.plan(trials_.wishes.candidate);
    made_->reason = estimate_.reason + ' ' + why;
  }

  /// A plan that is made by name may not have priced the others.
  void conclude(std::string reason) {
    made_->features = std::move(estimate_.features);
    made_->candidates = std::move(estimate_.candidates);
    made_->reason = std::move(reason);
  }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const Trials& trials_;
  Explanation* made_;  ///< Of the plan that the caller holds, if any.
  Explanation estimate_;
  double planning_us_;
  std::string favourite_;  ///< The model's.
};

}  // namespace

void plan_by_trials(const Trials& trials) { Contest(trials).decide(); }

double time_us(Backend backend, Stream stream, const std::function<void()>& run, const Patience& patience) {
  const auto repeat = [&](std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) run();
    if (backend == Backend::cuda) gpu::wait(stream);
  };
  return time_each(repeat, patience).us;
}

Buffer zeros(std::size_t bytes, Memory memory, Stream stream) {
  Buffer numbers(bytes, memory);
  if (memory == Memory::device) {
    gpu::queue_fill(numbers.as<char>().data, 0, bytes, stream);
  } else {
    std::fill_n(numbers.as<char>().data, bytes, 0);
  }
  return numbers;
}

}  // namespace warpfit
