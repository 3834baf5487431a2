#include "kernel/advise/estimate.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/arithmetic.hpp"

namespace warpfit::kernel {
namespace {

using enum Count;

constexpr std::int64_t survey_instructions = 20'000'000;
constexpr double schedulers = 4;
constexpr double store_sector_cost = 2;  // In loaded sectors. One that is only partly written costs the most.
constexpr double atomic_us = 1.5e-3;     // Atomics on nearby addresses take turns.
constexpr double atomic_span_bytes = 4096;

/// The profile's figures are for the library's own launches, which overlap each other. These are plain.
Profile for_plain_launches(Profile profile) {
  profile.launch_us = 1.7;
  return profile;
}

/// Calibration's mix of instructions issues at the pace of the integer pipelines, just under 2.5 a cycle.
double cycles_per_us(const Profile& profile) { return profile.instructions_per_us / 2.48; }

double warps_of(const Shape& shape) { return static_cast<double>(divide_up(shape.threads(), warp_size)); }

Load load_of(const Shape& shape, const Activity& activity, const Profile& profile) {
  const Tally& total = activity.total;
  const auto blocks = static_cast<double>(shape.blocks());
  const double warps = warps_of(shape);
  Load load{.resident_blocks = 1.0 * resident_blocks(shape, profile)};
  load.occupancy = load.resident_blocks * warps / profile.warps_per_multiprocessor;
  load.waves = blocks / profile.multiprocessors / load.resident_blocks;

  const double busiest = std::ceil(blocks / profile.multiprocessors);
  const double us_each = busiest / blocks / cycles_per_us(profile);  // For a cycle of the launch's total.
  const double spill =
      std::clamp(2 - 2 * profile.cache_bytes / std::max(1.0, activity.touched_bytes), 0.0, 1.0);
  const double miss_us = std::lerp(profile.cache_latency_us, profile.memory_latency_us, spill);
  const auto path_us = [&](Path path) {
    return path.cycles / cycles_per_us(profile) + path.misses * miss_us;
  };
  const double sectors = total[block_sectors] + store_sector_cost * total[store_sectors];
  const double block_us = path_us(activity.block) + 2 * profile.cache_latency_us;
  load.issue_us =
      us_each * std::max(total[issued], total[slow_cycles]) / std::min(schedulers, busiest * warps);
  load.l1_us = us_each * std::max(total[cache_passes], total[lines] / 2);
  load.shared_us = us_each * total[shared_passes];
  const double atomics_us =
      atomic_us * total[atomic_lines] / std::max(1.0, activity.written_bytes / atomic_span_bytes);
  load.l2_us = std::max(atomics_us, busiest / blocks * 32 * sectors / profile.cache_bytes_per_us);
  load.memory_us =
      spill * (activity.touched_bytes + activity.written_bytes / 2) / profile.memory_bytes_per_us;
  load.latency_us =
      std::max(std::max(1.0, busiest / load.resident_blocks) * block_us, path_us(activity.longest));
  load.starting_us = busiest / profile.blocks_per_us;

  // The model knows one pipeline and one limit on occupancy, so the others are given in their terms.
  const double pipeline_us = std::max({load.issue_us, load.l1_us + load.shared_us, atomics_us});
  load.prediction =
      predict(profile, {.blocks = blocks,
                        .warps_per_block = static_cast<int>(warps),
                        .registers = static_cast<int>(profile.registers_per_multiprocessor /
                                                      (load.resident_blocks * warps * warp_size)),
                        .bytes = activity.touched_bytes,
                        .gathers = std::max(0.0, sectors - activity.touched_bytes / 32) / 2,
                        .instructions = pipeline_us * profile.instructions_per_us * blocks / busiest,
                        .chain = block_us / miss_us,
                        .longest_chain = path_us(activity.longest) / miss_us});
  if (load.prediction.limit == "instructions" && pipeline_us > load.issue_us) {
    load.prediction.limit = pipeline_us == atomics_us     ? "atomics"
                            : load.shared_us > load.l1_us ? "shared memory"
                                                          : "L1 requests";
  }
  return load;
}

/// Those that describe a shape on its own.
std::vector<Feature> own_features(const Estimate& estimate, const Profile& profile) {
  const Shape& shape = estimate.shape;
  const Activity& activity = estimate.activity;
  const Tally& total = activity.total;
  const Load& load = estimate.load;
  const double blocks_each = static_cast<double>(shape.blocks()) / profile.multiprocessors;
  const double warps = warps_of(shape) * static_cast<double>(shape.blocks());
  const double resident_warps = warps_of(shape) * std::min(load.resident_blocks, std::ceil(blocks_each));
  const double requests = std::max(1.0, total[loads] + total[stores]);
  const double model_us = load.prediction.middle_us();
  return {{"threads", static_cast<double>(shape.threads())},
          {"block_x", static_cast<double>(shape.launch.block[0])},
          {"block_rows", static_cast<double>(shape.launch.block[1] * shape.launch.block[2])},
          {"registers", 1.0 * shape.variant->binary.registers},
          {"occupancy", load.occupancy},
          {"resident_blocks", load.resident_blocks},
          {"resident_warps", resident_warps},
          {"waves", load.waves},
          {"blocks_per_multiprocessor", blocks_each},
          {"imbalance", std::ceil(blocks_each) / blocks_each},
          {"wave_waste", std::ceil(load.waves) / load.waves},
          {"instructions_per_warp", total[issued] / warps},
          {"active_lanes", total.ratio(busy_lanes, issued)},
          {"sectors_per_load", total.ratio(load_sectors, loads)},
          {"sectors_per_store", total.ratio(store_sectors, stores)},
          {"lines_per_request", total[lines] / requests},
          {"passes_per_request", total[cache_passes] / requests},
          {"store_share", total[stores] / requests},
          {"atomics_per_request", total[atomic_lanes] / requests},
          {"warp_reuse", total.ratio(load_sectors, warp_sectors)},
          {"block_reuse", total.ratio(warp_sectors, block_sectors)},
          {"store_overlap", total.ratio(store_sectors, block_stored)},
          {"lines_per_page", total.ratio(block_lines, block_pages)},
          {"live_lines", resident_warps * total[lines] / requests},
          {"bank_conflicts", total.ratio(shared_passes, shared_needed)},
          {"barriers_per_warp", total[barriers] / warps},
          {"misses_per_warp", activity.warp.misses},
          {"warp_spread", activity.block.cycles / std::max(1.0, activity.warp.cycles)},
          {"block_spread", activity.longest.cycles / std::max(1.0, activity.block.cycles)},
          {"cache_share", activity.touched_bytes / profile.cache_bytes},
          {"model_us", model_us},
          {"issue_share", load.issue_us / model_us},
          {"l1_share", load.l1_us / model_us},
          {"shared_share", load.shared_us / model_us},
          {"l2_share", load.l2_us / model_us},
          {"memory_share", load.memory_us / model_us},
          {"latency_share", load.latency_us / model_us},
          {"starting_share", load.starting_us / model_us}};
}

/// Times that the trees see as their excess over the least of any shape.
std::vector<Feature> costs_us(const Estimate& estimate, const Profile& profile) {
  const Load& load = estimate.load;
  const Tally& total = estimate.activity.total;
  const auto blocks = static_cast<double>(estimate.shape.blocks());
  const double us_each = std::ceil(blocks / profile.multiprocessors) / blocks / cycles_per_us(profile);
  return {{"extra_model", load.prediction.middle_us()},
          {"extra_low", load.prediction.low_us},
          {"extra_issue", load.issue_us},
          {"extra_l1", load.l1_us + load.shared_us},
          {"extra_l2", load.l2_us},
          {"extra_latency", load.latency_us},
          {"extra_starting", load.starting_us},
          {"extra_lines", us_each * total[lines]},
          {"extra_warp_sectors", us_each * total[warp_sectors]},
          {"extra_store_sectors", us_each * total[store_sectors]},
          {"extra_block_lines", us_each * total[block_lines]},
          {"extra_block_pages", us_each * total[block_pages]}};
}

void add_features(std::vector<Estimate>& estimates, const Profile& profile) {
  std::vector<Feature> least = costs_us(estimates[0], profile);
  for (const Estimate& estimate : estimates) {
    for (std::size_t c = 0; const Feature& cost : costs_us(estimate, profile)) {
      least[c].value = std::min(least[c].value, cost.value);
      ++c;
    }
  }
  const double best_us = least[0].value;
  for (Estimate& estimate : estimates) {
    estimate.features = own_features(estimate, profile);
    estimate.features.push_back({"best_model_us", best_us});
    for (std::size_t c = 0; const Feature& cost : costs_us(estimate, profile)) {
      estimate.features.push_back({cost.name, (cost.value - least[c++].value) / best_us});
    }
  }
}

}  // namespace

Survey survey(const Subject& subject, Shapes shapes, const Profile& profile) {
  const auto estimate = [&](const Shape& shape) {
    Activity activity = sample(shape, subject.bind(shape.variant->kernel, subject.problem()).regions);
    Load load = load_of(shape, activity, for_plain_launches(profile));
    return Estimate{shape, std::move(activity), std::move(load)};
  };
  Survey found{{estimate(shapes.all[0])}, std::move(shapes.notes)};
  const auto count = std::ssize(shapes.all);
  const auto stride = static_cast<std::size_t>(std::min(
      divide_up(found.estimates[0].activity.interpreted * count, survey_instructions), divide_up(count, 6)));
  if (stride > 1)
    found.notes.push_back("the kernel is slow to interpret, so only one block in " + std::to_string(stride) +
                          " is weighed");
  std::vector<std::optional<Estimate>> others(shapes.all.size());
  std::vector<std::string> faults(shapes.all.size());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t s = 1; s < others.size(); s += stride) {
    try {
      others[s] = estimate(shapes.all[s]);
    } catch (const std::exception& error) {
      faults[s] = "some blocks are left out, since the kernel fails with them; with " +
                  to_text(shapes.all[s].launch.block) + ", " + error.what();
    }
  }
  for (std::optional<Estimate>& other : others) {
    if (other) found.estimates.push_back(std::move(*other));
  }
  std::erase(faults, "");
  if (!faults.empty()) found.notes.push_back(faults[0]);
  add_features(found.estimates, profile);
  return found;
}

}  // namespace warpfit::kernel
