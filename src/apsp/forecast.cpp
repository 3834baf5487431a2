#include "apsp/relax/outlook.hpp"
#include "apsp/solver.hpp"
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
    if (!options.pairs) explanation.layout += "; the answer, of " + format_bytes(answer) + ", in blocks";
    answer = std::min({answer, 2 * apsp::gpu_block_bytes, static_cast<double>(solver.block_budget())});
  }
  const double loading = listing_bytes(graph) + graph_bytes(reduced.graph);
  return forecast_of(profile, std::move(explanation), std::max(loading, held + answer));
}

}  // namespace warpfit
