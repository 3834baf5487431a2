#include "spmv/forecast.hpp"

#include "iterate/methods.hpp"
#include "iterate/offers.hpp"
#include "iterate/symmetry.hpp"
#include "model/forecasting.hpp"

namespace warpfit {
namespace {

void require_real(ElementType type) {
  if (type != ElementType::f32 && type != ElementType::f64) throw InputError("an iteration is in f32 or f64");
}

/// The first pass has the matrix. `planning_bytes` are held until the plan is made.
Forecast forecast_loop(const DeviceProfile& card, const LapShape& resident, const LapShape& graph,
                       const LoopOptions& options, double planning_bytes, int vectors) {
  const PassShape& first = graph.passes.front();
  const on_cpu::LoopOffers offers(resident, graph, options, gpu_of(card));
  const auto teams = [](const Profile& profile, int threads, std::int64_t blocks) {
    return teams_of(profile, threads, 0, static_cast<int>(std::max<std::int64_t>(blocks, 1)));
  };
  Explanation explanation;
  if (!offers.choose(teams, explanation)) {
    const Forecast product = forecast_spmv(card, view_of(offers.operand_of(first)->csr), graph.type,
                                           {.candidate = offers.product_wanted()});
    explanation.layout = product.explanation.chosen().name + ": " + product.explanation.layout;
    explanation.candidates.front().bytes = product.explanation.chosen().bytes;
  }
  const double vector_bytes = static_cast<double>(vectors * first.rows) * bytes_of(graph.type);
  const double peak_bytes = planning_bytes + vector_bytes + explanation.chosen().bytes;
  return forecast_of(gpu_of(card), std::move(explanation), peak_bytes);
}

}  // namespace

Forecast forecast_cg(const DeviceProfile& card, const MatrixView& matrix, ElementType type,
                     const CgOptions& options) {
  require_real(type);
  const on_cpu::Csr csr = on_cpu::validated_symmetric(options.stream, matrix, type);
  const MatrixView view = view_of(csr);
  const auto [resident, graph] = on_cpu::cg_laps(view, type);
  return forecast_loop(card, resident, graph, {options.stream, options.candidate},
                       on_cpu::planning_bytes(matrix, csr),
                       csr.rows <= most_held_rows ? 9
                       : options.jacobi           ? 7
                                                  : 5);
}

Forecast forecast_pagerank(const DeviceProfile& card, const GraphView& graph, ElementType type,
                           const PageRankOptions& options) {
  require_real(type);
  Forecast forecast;
  on_cpu::with_pagerank_lap(graph, type, options.stream, [&](const LapShape& lap) {
    const MatrixView& links = *lap.passes.front().matrix;
    // The weights out of each vertex are a product with the transpose, which is sorted and then copied.
    const double transposing_bytes = static_cast<double>(links.values.size) * (12 + 2 * bytes_of(type));
    forecast = forecast_loop(card, lap, lap, {options.stream, options.candidate},
                             input_bytes(graph) + input_bytes(links) + transposing_bytes, 5);
  });
  return forecast;
}

}  // namespace warpfit
