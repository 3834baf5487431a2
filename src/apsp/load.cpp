// Validates the caller's weights, and makes lists of the edges.

#include <utility>

#include "apsp/parts.hpp"
#include "apsp/sides.hpp"
#include "core/element.hpp"
#include "core/graph.hpp"
#include "core/groups.hpp"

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

namespace {

/// Gives `loaded` its lists and their survey. Where `weights` is null, each is 1.
void make_lists(Stream stream, const EdgesView& edges, const double* weights, Loaded& loaded) {
#ifdef __CUDACC__
  const Neighbours out(stream, edges, Neighbours::Way::out);
  apsp::Lists lists(edges.vertices, out.count());
  copy(stream, lists.offsets.data(), out.offsets, lists.offsets.size() * sizeof *out.offsets);
  copy(stream, lists.neighbours.data(), out.list, lists.neighbours.size() * sizeof *out.list);
  const Buffer lightest = weights != nullptr ? out.lightest(stream, edges, weights) : Buffer();
  copy(stream, lists.weights.data(), lightest.as<double>().data, lightest.bytes());
  finish(stream);
  const double* listed = lightest.as<double>().data;
#else
  apsp::Lists lists(edges.vertices, (edges.undirected ? 2 : 1) * edges.count);
  const Groups<double> groups{edges.vertices, lists.offsets.data(), lists.neighbours.data(),
                              weights != nullptr ? lists.weights.data() : nullptr};
  groups.fill({edges.count, edges.from, edges.to, edges.undirected, edges.offsets}, weights);
  lists.neighbours.resize(groups.make_sets(false));
  lists.weights.resize(lists.neighbours.size());
  const double* listed = lists.weights.data();
#endif
  const std::int64_t arcs = std::ssize(lists.weights);
  if (weights == nullptr) std::ranges::fill(lists.weights, 1);
  loaded.weights = weights != nullptr ? survey_weights(stream, listed, arcs)
                                      : apsp::Survey{arcs, static_cast<double>(arcs), arcs > 0 ? 1.0 : 0.0};
  loaded.lists = std::move(lists);
}

/// Also lists the vertices that have a negative loop.
const double* validated_weights(Converter& converter, const EdgesView edges, const Numbers given,
                                apsp::WeightRule rule, std::vector<std::uint32_t>& negative_loops) {
  const Stream stream = converter.stream;
  auto* weights = converter.allocate<double>(edges.count);
  auto* has_negative_loop = converter.allocate<std::uint8_t>(edges.vertices);
  fill(stream, has_negative_loop, 0, edges.vertices);
  const auto wrong = find_first(stream, edges.count, [=] WARPFIT_KERNEL(std::int64_t i) {
    weights[i] = given[i];
    if (weights[i] < 0 && edges.from[i] == edges.to[i]) has_negative_loop[edges.from[i]] = 1;
    return !rule.allows(weights[i]);
  });
  if (wrong) {
    apsp::refuse_weight(read(stream, edges.from + *wrong), read(stream, edges.to + *wrong),
                        read(stream, weights + *wrong));
  }
  const std::vector<std::uint8_t> marks = to_host(stream, has_negative_loop, edges.vertices);
  for (std::int64_t vertex = 0; vertex < edges.vertices; ++vertex) {
    if (marks[vertex] != 0) negative_loops.push_back(vertex);
  }
  return weights;
}

/// Whether the CPU can take them as they are: doubles from +0 up to infinity, which order as their bits do.
bool are_plain(Array weights, apsp::WeightRule rule) {
  if (side_memory != Memory::host || weights.memory != Memory::host) return false;
  if (weights.type != ElementType::f64 || rule.whole || weights.data == nullptr) return false;
  std::uint64_t signs = 0;
  for (const double weight : std::span(static_cast<const double*>(weights.data), weights.size)) {
    const auto bits = std::bit_cast<std::uint64_t>(weight);
    signs |= bits | (std::bit_cast<std::uint64_t>(apsp::infinity<double>) - bits);
  }
  return signs >> 63 == 0;
}

}  // namespace

Loaded load_edges(Stream stream, const GraphView& view, ElementType answer) {
  const apsp::WeightRule rule{is_integer(view.weights.type) || is_integer(answer)};
  const bool plain = are_plain(view.weights, rule);
  const bool copies_lists = side_memory == Memory::host && view.direction == Direction::directed &&
                            (plain || view.weights.size == 0);
  const Edges edges = validated_edges(stream, view, !copies_lists);
  Loaded loaded;
  if (view.weights.size == 0) {
    make_lists(stream, edges, nullptr, loaded);
    return loaded;
  }
  if (std::cmp_not_equal(view.weights.size, edges.count)) {
    throw InputError("the graph has " + std::to_string(edges.count) + " edges and " +
                     std::to_string(view.weights.size) + " weights");
  }

  Converter converter{stream, {}};
  const Numbers given{converter.local(view.weights).data, view.weights.type, false};
  make_lists(stream, edges,
             plain ? static_cast<const double*>(given.data)
                   : validated_weights(converter, edges, given, rule, loaded.negative_loops),
             loaded);
  if (loaded.weights.arcs < std::ssize(loaded.lists.weights)) {
    loaded.lists.keep_arcs([](std::int64_t, double weight) { return weight < apsp::infinity<double>; });
  }
  return loaded;
}

}  // namespace warpfit::WARPFIT_SIDE
