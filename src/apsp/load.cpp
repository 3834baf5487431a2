// Validates the caller's weights, and makes lists of the edges.

#include <utility>

#include "apsp/parts.hpp"
#include "apsp/sides.hpp"
#include "core/element.hpp"
#include "core/graph.hpp"

namespace warpfit::WARPFIT_SIDE {

using apsp::Loaded;
using apsp::Numbers;

apsp::Survey survey_weights(Stream stream, const double* weights, std::int64_t count) {
  // Rows share the work out. The entries after the last whole one make a row of their own.
  constexpr std::int64_t width = 256;
  const auto add = [] WARPFIT_KERNEL(apsp::Survey & found, std::int64_t, std::int64_t, double weight) {
    found.add(weight);
  };
  const std::int64_t rest = count % width;
  apsp::Survey all = row_totals<apsp::Survey>(stream, {weights + (count - rest)}, 1, rest, add).front();
  for (const apsp::Survey& row : row_totals<apsp::Survey>(stream, {weights}, count / width, width, add))
    all.join(row);
  return all;
}

Loaded load_edges(Stream stream, const GraphView& view, ElementType answer) {
  const Edges edges = validated_edges(stream, view);
  const Neighbours out(stream, edges, Neighbours::Way::out);
  Loaded loaded;
  loaded.lists.offsets = to_host(stream, out.offsets, edges.vertices + 1);
  loaded.lists.neighbours = to_host(stream, out.list, out.count());
  if (view.weights.size == 0) {
    loaded.lists.weights.assign(out.count(), 1);
    loaded.weights = {out.count(), static_cast<double>(out.count()), out.count() > 0 ? 1.0 : 0.0};
    return loaded;
  }
  if (std::cmp_not_equal(view.weights.size, edges.count)) {
    throw InputError("the graph has " + std::to_string(edges.count) + " edges and " +
                     std::to_string(view.weights.size) + " weights");
  }

  Converter converter{stream, {}};
  const Numbers given{converter.local(view.weights).data, view.weights.type, false};
  const apsp::WeightRule rule{is_integer(given.type) || is_integer(answer)};
  auto* weights = converter.allocate<double>(edges.count);
  auto* has_negative_loop = converter.allocate<std::uint8_t>(edges.vertices);
  fill(stream, has_negative_loop, 0, edges.vertices);
  const EdgesView ends = static_cast<const EdgesView&>(edges);
  const auto wrong = find_first(stream, edges.count, [=] WARPFIT_KERNEL(std::int64_t i) {
    weights[i] = given[i];
    if (weights[i] < 0 && ends.from[i] == ends.to[i]) has_negative_loop[ends.from[i]] = 1;
    return !rule.allows(weights[i]);
  });
  if (wrong) {
    apsp::refuse_weight(read(stream, edges.from + *wrong), read(stream, edges.to + *wrong),
                        read(stream, weights + *wrong));
  }
  const std::vector<std::uint8_t> marks = to_host(stream, has_negative_loop, edges.vertices);
  for (std::int64_t vertex = 0; vertex < edges.vertices; ++vertex) {
    if (marks[vertex] != 0) loaded.negative_loops.push_back(vertex);
  }
  const Buffer lightest = out.lightest(stream, edges, weights);
  loaded.weights = survey_weights(stream, lightest.as<double>().data, out.count());
  loaded.lists.weights = to_host(stream, lightest.as<double>().data, out.count());
  if (loaded.weights.arcs < out.count()) {
    loaded.lists.keep_arcs([](std::int64_t, double weight) { return weight < apsp::infinity<double>; });
  }
  return loaded;
}

}  // namespace warpfit::WARPFIT_SIDE
