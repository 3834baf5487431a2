#include "kernel/advise/reasons.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <sstream>

#include "core/arithmetic.hpp"

namespace warpfit::kernel {
namespace {

using enum Count;

constexpr double least_change = 1.1;  // Of a ratio, before it is worth a mention.
constexpr double least_gain = 0.02;   // Of the time.

/// A ratio that is counted for each line.
struct Measure {
  const char* cause;
  const char* unit;
  double (*value)(const Tally&);
  double (*waste)(const Tally&);   ///< What it costs, as a count.
  double (*needed)(const Tally&);  ///< The same count for the best possible.
  double Load::* time_us;          ///< The resource that it wears on.
};

double sectors(const Tally& tally) { return tally[load_sectors] + tally[store_sectors]; }

constexpr std::array measures{
    Measure{"coalescing", "sectors a request",
            [](const Tally& t) { return sectors(t) / std::max(1e-9, t[loads] + t[stores]); },
            [](const Tally& t) { return sectors(t) + t[lines]; },
            [](const Tally& t) { return t[needed_sectors] + t[loads] + t[stores]; }, &Load::l1_us},
    Measure{"bank conflicts", "passes a request to shared memory",
            [](const Tally& t) { return t.ratio(shared_passes, shared_requests); },
            [](const Tally& t) { return t[shared_passes]; }, [](const Tally& t) { return t[shared_needed]; },
            &Load::shared_us},
    Measure{"divergence", "lanes active", [](const Tally& t) { return t.ratio(busy_lanes, issued); },
            [](const Tally& t) { return t[issued]; },
            [](const Tally& t) { return t[busy_lanes] / warp_size; }, &Load::issue_us},
    Measure{"reuse", "sectors fetched from L2 for each load",
            [](const Tally& t) { return t.ratio(block_sectors, loads); },
            [](const Tally& t) { return t[block_sectors]; }, [](const Tally& t) { return t[load_sectors]; },
            &Load::l2_us}};

std::string figure(double value) {
  std::ostringstream text;
  text << std::setprecision(value < 99.5 ? 2 : 15) << (value < 99.5 ? value : std::round(value));
  return text.str();
}

double excess(const Measure& measure, const Tally& tally) {
  return measure.needed(tally) > 0 ? measure.waste(tally) / measure.needed(tally) : 1;
}

std::string name_of(ptx::Place place, const ptx::Program& program) {
  return (place.file < 0 ? program.ptx_name : program.files[place.file]) + ':' + std::to_string(place.line);
}

Tally line_of(const Estimate& estimate, ptx::Place place) {
  const auto line = estimate.activity.lines.find(place);
  return line == estimate.activity.lines.end() ? Tally() : line->second;
}

Gain gain_by_line(const Measure& measure, const Estimate& before, const Estimate& after) {
  const double ratio = excess(measure, before.activity.total) / excess(measure, after.activity.total);
  if (ratio < least_change) return {};
  const auto& [place, line] = *std::ranges::max_element(before.activity.lines, {}, [&](const auto& each) {
    return measure.waste(each.second) - measure.waste(line_of(after, each.first));
  });
  // Scattered requests load L2 as well as L1.
  const double time_us = before.load.*measure.time_us + (&measure == measures.data() ? before.load.l2_us : 0);
  return {time_us * (1 - 1 / ratio),
          {measure.cause, name_of(place, before.shape.program()),
           change(measure.value(line), measure.value(line_of(after, place)), measure.unit)}};
}

/// The share of the device that works, over all waves. Blocks that start early in the last wave of many do
/// not wait for the others, so only the busiest multiprocessor counts there.
double evenness(const Estimate& estimate, const Profile& profile) {
  const double blocks_each = static_cast<double>(estimate.shape.blocks()) / profile.multiprocessors;
  const Load& load = estimate.load;
  const bool waits = load.waves > 1 && load.prediction.limit == "latency";
  return waits ? load.waves / std::ceil(load.waves) : blocks_each / std::ceil(blocks_each);
}

}  // namespace

std::string change(double before, double after, const std::string& unit) {
  return figure(after) + ' ' + unit + ", not " + figure(before);
}

std::vector<Reason> largest_first(std::vector<Gain> gains, double least) {
  std::ranges::stable_sort(gains, std::greater(), &Gain::size);
  std::vector<Reason> reasons;
  for (const Gain& gain : gains) {
    if (gain.size > least) reasons.push_back(gain.reason);
  }
  return reasons;
}

std::vector<Reason> gains(const Estimate& before, const Estimate& after, const Profile& profile) {
  std::vector<Gain> found;
  found.reserve(measures.size() + 4);
  for (const Measure& measure : measures) found.push_back(gain_by_line(measure, before, after));
  const auto blocks = [](const Estimate& estimate) { return static_cast<double>(estimate.shape.blocks()); };
  const double time_us = before.load.prediction.middle_us();
  found.push_back({time_us * (1 - evenness(before, profile) / evenness(after, profile)),
                   {"tail wave", "",
                    figure(blocks(after)) + " blocks keep " + figure(100 * evenness(after, profile)) +
                        "% of the multiprocessors busy, where " + figure(blocks(before)) + " keep " +
                        figure(100 * evenness(before, profile)) + '%'}});
  // Idle multiprocessors are a reason of their own, however short the launch.
  if (blocks(before) < std::min<double>(blocks(after), profile.multiprocessors))
    found.back().size += least_gain * time_us;
  if (before.load.waves > 1) {
    found.push_back(
        {before.load.latency_us * (1 - before.load.occupancy / after.load.occupancy),
         {"occupancy", "",
          change(100 * before.load.occupancy, 100 * after.load.occupancy, "percent of the warps resident")}});
  }
  const Tally& old_total = before.activity.total;
  const Tally& new_total = after.activity.total;
  // Where warps diverge less, blocks differ in their work, and a few of them tell little of its total.
  if (new_total.ratio(busy_lanes, issued) < least_change * old_total.ratio(busy_lanes, issued)) {
    found.push_back(
        {before.load.issue_us * (1 - new_total[busy_lanes] / std::max(1.0, old_total[busy_lanes])),
         {"overhead", "", change(old_total[issued], new_total[issued], "warp instructions")}});
  }
  // Starting blocks overlaps with running them, until it takes about as long.
  found.push_back(
      {(before.load.starting_us - after.load.starting_us) * std::min(1.0, before.load.starting_us / time_us),
       {"block starts", "", change(blocks(before), blocks(after), "blocks to start")}});
  return largest_first(found, least_gain * time_us);
}

std::vector<Reason> faults_of(const Estimate& estimate) {
  std::vector<Reason> reasons;
  for (const Measure& measure : measures) {
    if (excess(measure, estimate.activity.total) < 1.75) continue;
    const auto& [place, line] = *std::ranges::max_element(estimate.activity.lines, {}, [&](const auto& each) {
      return measure.waste(each.second) - measure.needed(each.second);
    });
    reasons.push_back({measure.cause, name_of(place, estimate.shape.program()),
                       figure(measure.value(line)) + ' ' + measure.unit});
  }
  return reasons;
}

}  // namespace warpfit::kernel
