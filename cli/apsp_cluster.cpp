#include "apsp_cluster.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include "apsp/cluster_forecast.hpp"
#include "core/host_memory.hpp"

namespace warpfit::cli {
namespace {

/// 200 Gbit/s.
constexpr std::size_t usual_network = 25'000'000'000;

double per_us(std::size_t bytes_a_second) { return static_cast<double>(bytes_a_second) / 1e6; }

double peak_host_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

void add_stages(const apsp::ClusterForecast& forecast, Summary& summary) {
  const Prediction& compute = forecast.stages.compute;
  std::string text =
      fmt::format("computing {} to {}", format_time(compute.low_us), format_time(compute.high_us));
  Json json{{"compute_low_us", compute.low_us}, {"compute_high_us", compute.high_us}};
  for (const Stage& stage : forecast.stages.transfers) {
    text += fmt::format(", {} {}", stage.name, format_time(stage.us));
    json[stage.name + "_us"] = stage.us;
  }
  summary.add("stages", text + "; they overlap", json);
}

}  // namespace

void add_cluster_options(Grammar& grammar, ClusterOptions& options) {
  grammar.integer("--gpus", options.gpus, "With --card, predict a launch on so many", 1, 1 << 24).form("N");
  grammar.size("--disk", options.disk,
               "With --gpus, predict writing the table at so many bytes a second in all");
  grammar.size("--network", options.network, "The bytes a second of one rank's network; 25GB unless given");
  grammar.size("--link", options.link, "The bytes a second from a GPU to its host; the card's unless given");
}

void check_cluster_options(const ClusterOptions& options, const CommonOptions& common, bool lists_pairs) {
  if (options.gpus == 0 && (options.disk > 0 || options.network > 0 || options.link > 0))
    throw UsageError("--disk, --network and --link need --gpus");
  if (options.gpus > 0 && !common.card)
    throw UsageError("--gpus only predicts, and needs --card; mpirun runs on many GPUs");
  if (options.gpus > 0 && lists_pairs)
    throw UsageError("--gpus predicts a table or a summary, and no pairs or path");
}

void add_cluster_forecast(const DeviceProfile& card, const GraphView& graph, const ApspOptions& plan,
                          const ClusterOptions& options, Summary& summary) {
  Stopwatch stopwatch;
  const apsp::ClusterForecast forecast = apsp::forecast_cluster(
      card, graph, plan,
      {options.gpus, per_us(options.link), per_us(options.network > 0 ? options.network : usual_network),
       per_us(options.disk)});
  // Rank 0 plans, and then every rank does.
  const double planning_us = 2 * stopwatch.lap_us();
  const RowJob& job = forecast.job;
  const double result_bytes = static_cast<double>(job.rows) * job.row_bytes;
  summary.add_forecast(forecast.rank);
  summary.add("ranks",
              fmt::format("{}, each with up to {} rows in blocks of {}; the {} is {}", options.gpus,
                          forecast.stages.rank_rows, job.block_rows, options.disk > 0 ? "table" : "summary",
                          format_bytes(result_bytes)),
              {{"count", options.gpus},
               {"rank_rows", forecast.stages.rank_rows},
               {"block_rows", job.block_rows},
               {"result_bytes", result_bytes}});
  add_stages(forecast, summary);
  summary.add("start",
              fmt::format("broadcast of {} in {}; as measured here, planning in {} and {} of host memory",
                          format_bytes(job.input_bytes), format_time(forecast.stages.broadcast_us),
                          format_time(planning_us), format_bytes(peak_host_bytes())),
              {{"input_bytes", job.input_bytes},
               {"broadcast_us", forecast.stages.broadcast_us},
               {"planning_us", planning_us},
               {"host_bytes", peak_host_bytes()}});
}

}  // namespace warpfit::cli
