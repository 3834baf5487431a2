#include "apsp/cluster_forecast.hpp"
#include "apsp/delivery.hpp"
#include "apsp/relax/outlook.hpp"
#include "core/arithmetic.hpp"
#include "core/host_memory.hpp"
#include "model/forecasting.hpp"

namespace warpfit {
namespace {

/// The graph in the forms that methods keep on the device.
double graph_bytes(const apsp::Graph& graph) {
  const auto vertices = static_cast<double>(graph.vertices);
  return graph.matrix() != nullptr ? vertices * vertices * bytes_of(graph.type)
                                   : apsp::arc_bytes(graph) * (graph.symmetric ? 1 : 2);
}

/// A dealt block is computed `step` rows at a time, each of which costs whole batches.
RowJob job_of(const apsp::Solver& solver, const Profile& card, const Cluster& cluster, std::int64_t step) {
  const apsp::Reduced& reduced = solver.reduced();
  const PricedCandidate& chosen = solver.explanation().chosen();
  const bool writes = cluster.disk_bytes_per_us > 0;
  const double table_row_bytes = static_cast<double>(reduced.columns()) * bytes_of(reduced.answer);
  RowJob job{.rows = reduced.rows(),
             .block_rows = apsp::dealt_rows(solver, cluster.gpus),
             .row_bytes = writes ? table_row_bytes : sizeof(Centrality),
             .one_gpu = chosen.prediction,
             .divides = apsp::divides_by_rows(chosen.name) &&
                        !solver.explanation().layout.ends_with(apsp::transposed_note)};
  if (!job.divides || job.rows == 0) return job;
  const std::int64_t lanes = job.block_rows / step * round_up(step, solver.batch()) +
                             round_up(job.block_rows % step, solver.batch());
  const double factor =
      1.0 * lanes / job.block_rows * job.rows / round_up(reduced.share_rows(), solver.batch());
  const double summing_us = writes ? 0 : streaming_us(card, table_row_bytes * job.rows, 0);
  job.one_gpu.low_us = factor * job.one_gpu.low_us + summing_us;
  job.one_gpu.high_us = factor * job.one_gpu.high_us + summing_us;
  return job;
}

}  // namespace

Forecast forecast_apsp(const DeviceProfile& card, const GraphView& graph, const ApspOptions& options) {
  const Profile& profile = gpu_of(card);
  const double available = available_bytes(profile);
  apsp::Reduced question = apsp::reduce(graph, options, Memory::host);
  const ApspOptions settled = apsp::with_budget(options, question, available);
  const apsp::Solver solver(std::move(question), settled, apsp::Transposing::if_worthwhile, &profile);
  Explanation explanation = solver.explanation();

  const apsp::Reduced& reduced = solver.reduced();
  const double held = graph_bytes(reduced.graph) + explanation.chosen().bytes;
  double answer = apsp::answer_bytes(reduced);
  if (options.pairs || held + answer > available) {
    const bool is_sparse = options.pairs && reduced.limit < unreachable<double>;
    if (!is_sparse) explanation.layout += "; the answer, of " + format_bytes(answer) + ", in blocks";
    answer = std::min({answer, 2 * apsp::gpu_block_bytes, static_cast<double>(solver.block_budget())});
  }
  const double loading = listing_bytes(graph) + graph_bytes(reduced.graph);
  return forecast_of(profile, std::move(explanation), std::max(loading, held + answer));
}

apsp::ClusterForecast apsp::forecast_cluster(const DeviceProfile& card, const GraphView& graph,
                                             ApspOptions options, Cluster cluster) {
  const Profile& profile = gpu_of(card);
  const bool writes = cluster.disk_bytes_per_us > 0;
  if (cluster.link_bytes_per_us == 0) cluster.link_bytes_per_us = profile.link_bytes_per_us;
  if (options.budget_bytes == 0)
    options.budget_bytes = static_cast<std::size_t>(available_bytes(profile) / 2);
  options.pairs = !writes;
  Reduced question = reduce(graph, options, Memory::host);
  if (may_plan_for_share(question, options)) question.shares = cluster.gpus;
  const Solver solver(std::move(question), options, Transposing::if_worthwhile, &profile);
  const Reduced& reduced = solver.reduced();

  // One block is copied to the host while the next is computed.
  const int held_bytes = (writes ? 2 : 1) * bytes_of(reduced.answer);
  const std::int64_t step = solver.block_rows(held_bytes, false);
  RowJob job = job_of(solver, profile, cluster, step);
  job.input_bytes = input_bytes(graph);
  const ClusterPrediction stages = predict(cluster, job);
  Explanation explanation = solver.explanation();
  explanation.candidates.front().prediction = stages.run;
  const double blocks_bytes = 1.0 * std::min(step, job.block_rows) * reduced.columns() * held_bytes;
  const double peak_bytes =
      graph_bytes(reduced.graph) + std::max(listing_bytes(graph), explanation.chosen().bytes + blocks_bytes);
  return {forecast_of(profile, std::move(explanation), peak_bytes), job, stages};
}

}  // namespace warpfit
