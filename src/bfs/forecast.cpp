#include "bfs/ways.hpp"
#include "model/forecasting.hpp"

namespace warpfit {

Forecast forecast_bfs(const DeviceProfile& card, const GraphView& graph, const BfsOptions& options) {
  const Profile& profile = gpu_of(card);
  const on_cpu::bfs::Graph lists(options.stream, on_cpu::validated_edges(options.stream, graph));
  Explanation explanation;
  on_cpu::bfs::choose_way(lists, profile, options, explanation);
  const double planning_bytes =
      listing_bytes(graph) +
      static_cast<double>(lists.out.bytes() + (&lists.in() == &lists.out ? 0 : lists.in().bytes()));
  const double running_bytes =
      explanation.chosen().bytes + 2.0 * sizeof(std::uint32_t) * static_cast<double>(graph.vertices);
  return forecast_of(profile, std::move(explanation), std::max(planning_bytes, running_bytes));
}

}  // namespace warpfit
