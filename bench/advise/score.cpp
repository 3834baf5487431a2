#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>
#include <iomanip>
#include <map>
#include <ranges>
#include <set>
#include <sstream>
#include <utility>

#include "advise/tasks.hpp"
#include "kernel/advise/advisor.hpp"
#include "kernel/advise/estimate.hpp"

namespace warpfit::bench {
namespace {

struct Measured {
  std::string card;
  std::map<Dim3, double> times_us;  ///< Of the shapes whose outputs were right.
};

std::map<std::string, Measured> read_times(const std::filesystem::path& path) {
  std::map<std::string, Measured> all;
  std::istringstream lines(kernel::read_text_file(path));
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string_view> cells = kernel::split_list(line);
    if (cells.size() != 6 || cells[0] == "case") continue;
    Measured& measured = all[std::string(cells[0])];
    measured.card = cells[1];
    std::istringstream words{std::string(cells[5])};
    for (std::string word; words >> word;) {
      const std::size_t colon = word.find(':');
      if (colon != std::string::npos)
        measured.times_us[kernel::read_extents(word.substr(0, colon))] = std::stod(word.substr(colon + 1));
    }
  }
  return all;
}

/// Of the best shape's speed. A block that was not timed, as 16 x 16 on one dimension, stands for the
/// nearest.
double share_of(const Measured& measured, const Dim3& block) {
  const auto distance = [&](const auto& timed) {
    const auto gap = [](std::int64_t a, std::int64_t b) {
      return std::abs(std::log(static_cast<double>(a) / static_cast<double>(b)));
    };
    return 2 * gap(ptx::volume(timed.first), ptx::volume(block)) + gap(timed.first[0], block[0]) +
           gap(timed.first[2], block[2]);
  };
  return std::ranges::min(measured.times_us | std::views::values) /
         std::ranges::min_element(measured.times_us, {}, distance)->second;
}

struct Scored {
  const Measured* measured = nullptr;
  bool is_flat = false;
  Dim3 current{};
  Dim3 by_occupancy{};
  double share = 0;
  double with_trials = 0;
  bool is_inside = false;
  double error = 0;
  double seconds = 0;
};

/// The rule of cudaOccupancyMaxPotentialBlockSize: the most threads among the best occupancies. Here 32 wide.
Dim3 by_occupancy(const Advice& advice) {
  return std::ranges::max_element(advice.shapes, {},
                                  [](const LaunchShape& shape) {
                                    return std::tuple(
                                        std::ranges::find(shape.features, "occupancy", &Feature::name)->value,
                                        ptx::volume(shape.block), shape.block[0] == 32);
                                  })
      ->block;
}

kernel::RunTrials recorded_trials(const Measured& measured) {
  return [&](std::span<const kernel::Shape> shapes) {
    kernel::Trials trials;
    for (const kernel::Shape& shape : shapes) {
      trials.agrees.push_back(measured.times_us.contains(shape.launch.block));
      trials.times_us.push_back(trials.agrees.back() ? measured.times_us.at(shape.launch.block) : 0);
    }
    return trials;
  };
}

Scored score_case(const KernelCase& each, const Measured& measured, const kernel::Toolchain& toolchain) {
  const std::clock_t start = std::clock();
  const kernel::Subject subject(each.launch, toolchain);
  const Profile profile = known_gpu_profile(measured.card);
  const Advice advice = advise(subject, profile);
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (!measured.times_us.contains(advice.block))
    throw Error("the advised block was not timed, or gave other outputs");
  const double time_us = measured.times_us.at(advice.block);
  Scored scored{
      .measured = &measured,
      .is_flat = each.launch.size[1] == 1,
      .current = each.launch.block,
      .by_occupancy = by_occupancy(advice),
      .share = share_of(measured, advice.block),
      .with_trials = share_of(measured, advise(subject, profile, 5, recorded_trials(measured)).block),
      .is_inside = time_us >= advice.prediction.low_us && time_us <= advice.prediction.high_us,
      .error = std::abs(advice.prediction.middle_us() / time_us - 1),
      .seconds = seconds};
  std::cout << each.name << ',' << measured.card << ',' << kernel::to_text(advice.block, "x") << ','
            << scored.share << ',' << scored.with_trials << ',' << advice.prediction.middle_us() << ','
            << time_us << ',' << seconds << ',' << (advice.reasons.empty() ? "" : advice.reasons[0].cause)
            << ",\"" << advice.check << "\"\n"
            << std::flush;
  return scored;
}

void print_means(const std::vector<Scored>& cases) {
  const auto sorted = [&](const std::function<double(const Scored&)>& of) {
    std::vector<double> values(cases.size());
    std::ranges::transform(cases, values.begin(), of);
    std::ranges::sort(values);
    return values;
  };
  const auto mean = [&](const std::function<double(const Scored&)>& of) {
    double sum = 0;
    for (const Scored& each : cases) sum += std::log(of(each));
    return std::exp(sum / static_cast<double>(cases.size()));
  };
  const auto row = [&](const char* name, const std::function<double(const Scored&)>& of) {
    std::cerr << "| " << name << " | " << mean(of) << " | " << sorted(of).front() << " |\n";
  };
  // Chosen with hindsight: one block for the kernels of one dimension, and one for the others.
  const auto best_fixed = [&](bool is_flat) {
    std::set<Dim3> blocks;
    for (const Scored& each : cases) {
      for (const auto& timed : each.measured->times_us)
        blocks.insert(each.is_flat == is_flat ? timed.first : Dim3{256, 1, 1});
    }
    return std::ranges::max(blocks, {}, [&](const Dim3& block) {
      return mean(
          [&](const Scored& each) { return each.is_flat == is_flat ? share_of(*each.measured, block) : 1; });
    });
  };
  const std::array fixed{best_fixed(false), best_fixed(true)};
  std::cerr << std::fixed << std::setprecision(3) << "| Block, in " << cases.size()
            << " cases | Share of the best speed | Worst |\n|---|---|---|\n";
  row("Advised", &Scored::share);
  row("With five trials", &Scored::with_trials);
  row("In use", [](const Scored& each) { return share_of(*each.measured, each.current); });
  row("By occupancy", [](const Scored& each) { return share_of(*each.measured, each.by_occupancy); });
  row("256 x 1", [](const Scored& each) { return share_of(*each.measured, {256, 1, 1}); });
  row("16 x 16", [](const Scored& each) { return share_of(*each.measured, {16, 16, 1}); });
  row("The best fixed",
      [&](const Scored& each) { return share_of(*each.measured, fixed[each.is_flat ? 1 : 0]); });
  const std::vector<double> seconds = sorted(&Scored::seconds);
  std::cerr << "The best fixed blocks: " << kernel::to_text(fixed[1]) << " and " << kernel::to_text(fixed[0])
            << "\nInside the interval: " << std::ranges::count_if(cases, &Scored::is_inside)
            << "; median error of its middle: " << sorted(&Scored::error)[cases.size() / 2]
            << "\nCPU seconds to answer: median " << seconds[cases.size() / 2] << ", most " << seconds.back()
            << '\n';
}

}  // namespace

void print_features(const Suite& suite, const std::filesystem::path& times) {
  const std::map<std::string, Measured> all = read_times(times);
  bool has_header = false;
  for (const KernelCase& each : suite.cases) {
    if (!all.contains(each.name)) continue;
    attempt(each, [&] {
      const Measured& measured = all.at(each.name);
      const Profile profile = known_gpu_profile(measured.card);
      const kernel::Subject subject(each.launch, suite.toolchain);
      for (const kernel::Estimate& estimate :
           survey(subject, candidate_shapes(subject, profile.shared_bytes_per_block), profile).estimates) {
        if (!std::exchange(has_header, true)) {
          std::cout << "family,case,candidate,card,time_us";
          for (const Feature& feature : estimate.features) std::cout << ',' << feature.name;
          std::cout << '\n';
        }
        const auto time = measured.times_us.find(estimate.shape.launch.block);
        if (time == measured.times_us.end()) continue;
        std::cout << each.launch.file.stem().string() << ',' << each.name << ','
                  << kernel::to_text(time->first, "x") << ',' << measured.card << ',' << time->second;
        for (const Feature& feature : estimate.features) std::cout << ',' << feature.value;
        std::cout << '\n';
      }
    });
  }
}

void score(const Suite& suite, const std::filesystem::path& times) {
  const std::map<std::string, Measured> all = read_times(times);
  std::vector<Scored> cases;
  std::cout << "case,card,advised,share,with_five_trials,predicted_us,measured_us,seconds,cause,check\n";
  for (const KernelCase& each : suite.cases) {
    if (all.contains(each.name))
      attempt(each, [&] { cases.push_back(score_case(each, all.at(each.name), suite.toolchain)); });
  }
  if (cases.empty()) throw InputError("no case of the suite has been timed");
  print_means(cases);
}

}  // namespace warpfit::bench
