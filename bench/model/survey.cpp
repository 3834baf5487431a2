#include "model/survey.hpp"

#include <iostream>
#include <map>

#include "model/tasks.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {

double Survey::us_of(const std::function<void()>& run) const {
  const auto once = [&] {
    return elapsed_us([&] {
      run();
      gpu.wait();
    });
  };
  const double first_us = once();
  return first_us > 3000 ? once() : median({once(), once(), once()});
}

Patience up_to(double most_us) {
  constexpr double long_us = 10'000;
  constexpr double far_behind = 5;
  return [=](const PricedCandidate& candidate, double best_us) {
    return best_us <= most_us && candidate.prediction.middle_us() <= std::max(long_us, far_behind * best_us);
  };
}

Measured try_all(const Label& label, const Patience& patience,
                 const std::function<Trial(const std::string& candidate)>& plan) {
  Explanation explanation = plan("").explanation;
  const double best_us = explanation.chosen().prediction.middle_us();
  std::optional<double> digest;
  for (PricedCandidate& candidate : explanation.candidates) {
    if (!patience(candidate, best_us)) continue;
    const Trial trial = plan(candidate.name);
    const Timed timed = trial.time();
    candidate = trial.explanation.chosen();
    candidate.measured_us = timed.us;
    if (!digest) digest = timed.digest;
    if (!(std::abs(timed.digest - *digest) <= 1e-3 * *digest))
      throw Error(label.name + ": the result of '" + candidate.name + "' differs from the others");
  }
  if (!digest) return {};
  return {{}, label, std::move(explanation.features), std::move(explanation.candidates)};
}

bool run_survey(const SurveyOptions& options) {
  const std::map<std::string, Measured (*)(Survey&)> surveys{
      {"spmv", survey_spmv}, {"cg", survey_cg},       {"pagerank", survey_pagerank}, {"bfs", survey_bfs},
      {"apsp", survey_apsp}, {"dense", survey_dense}, {"chain", survey_chain},       {"steps", survey_steps}};
  const Gpu gpu;
  const Families families(options.data, options.only_held_out);
  bool all_right = true;
  for (const std::string& task : options.operations) {
    const std::string operation = task.substr(0, task.find(':'));
    if (!surveys.contains(operation) || operation == task)
      throw InputError("'" + task + "' is not OPERATION:SECONDS");
    std::uint64_t number = options.first;
    for (double left_us = 1e6 * std::stod(task.substr(operation.size() + 1)); left_us > 0; ++number) {
      left_us -= elapsed_us([&] {
        try {
          Survey survey{gpu, families,
                        Draws(100 * number + std::distance(surveys.begin(), surveys.find(operation)))};
          Measured measured = surveys.at(operation)(survey);
          measured.operation = operation;
          measured.label.name += " #" + std::to_string(number);
          if (!measured.candidates.empty()) write_case(std::cout, measured);
        } catch (const Error& error) {
          if (Gpu::is_lost()) throw;
          std::cerr << operation << " #" << number << ": " << error.what() << '\n';
          all_right = false;
        }
      });
    }
    std::cerr << operation << ": cases " << options.first << " to " << number - 1 << " on "
              << gpu.facts().name << '\n';
  }
  return all_right;
}

}  // namespace warpfit::bench
