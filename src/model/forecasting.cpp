#include "model/forecasting.hpp"

#include "core/element.hpp"
#include "model/profile_record.hpp"

namespace warpfit {
namespace {

/// For its context, and the kernels that it loads.
constexpr double cuda_bytes = 0.6e9;

double bytes_in(Array array) { return static_cast<double>(array.size) * bytes_of(array.type); }

}  // namespace

const Profile& gpu_of(const DeviceProfile& card) {
  if (card.backend() == Backend::cuda) return card.record().profile;
  throw InputError("a forecast needs the profile of a GPU, and this one is of a CPU, " + card.device());
}

double available_bytes(const Profile& card) { return std::max(0.0, card.memory_bytes - cuda_bytes); }

double listing_bytes(const GraphView& graph) {
  if (graph.dense) return bytes_in(graph.weights);
  constexpr double bytes_per_arc = 16;  // Both its ends, and its place in the lists.
  const auto edges = static_cast<double>(graph.format == Format::csc ? graph.from.size : graph.to.size);
  const double narrowed = (graph.format != Format::coo || bytes_of(graph.from.type) > 4 ? 4 : 0) +
                          (bytes_of(graph.to.type) > 4 ? 4 : 0);
  return bytes_in(graph.from) + bytes_in(graph.to) + 8 * static_cast<double>(graph.vertices) +
         edges * (narrowed + bytes_per_arc * (graph.direction == Direction::undirected ? 2 : 1));
}

double input_bytes(const MatrixView& matrix) {
  return bytes_in(matrix.row_indices) + bytes_in(matrix.column_indices) + bytes_in(matrix.values);
}

double input_bytes(const GraphView& graph) {
  return bytes_in(graph.from) + bytes_in(graph.to) + bytes_in(graph.weights);
}

Forecast forecast_of(const Profile& card, Explanation explanation, double peak_bytes) {
  explanation.bytes = static_cast<std::size_t>(explanation.chosen().bytes);
  if (explanation.layout.empty()) explanation.layout = "not built";
  return {std::move(explanation), peak_bytes, available_bytes(card)};
}

}  // namespace warpfit
