#include "core/graph.hpp"

#include <bit>
#include <limits>
#include <utility>

#include "core/element.hpp"
#include "core/groups.hpp"
#include "core/host_memory.hpp"
#include "core/indices.hpp"
#include "warpfit/error.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

using std::to_string;

const std::int64_t* offsets_of_vertices(Converter& converter, Array array, std::int64_t vertices,
                                        std::int64_t edges) {
  if (std::cmp_not_equal(array.size, vertices + 1)) {
    throw InputError("the graph has " + to_string(vertices) + " vertices, so it needs " +
                     to_string(vertices + 1) + " offsets, but has " + to_string(array.size));
  }
  if (!is_integer(array.type)) throw InputError("the offsets are not integers");
  return validated_offsets(converter, array, edges, [&](const auto& place, const auto& value) {
    return "the offset of vertex " + place + " is " + value +
           ", but offsets must start at 0, never fall, and end at the number of neighbours, " +
           to_string(edges);
  });
}

const bool* mark_terminals(Converter& converter, const GraphView& graph) {
  if (graph.terminals.size == 0) return nullptr;
  const std::uint32_t* terminals = validated_vertices(converter, graph.terminals, graph.vertices, "terminal");
  bool* marks = converter.allocate<bool>(graph.vertices);
  fill(converter.stream, marks, 0, graph.vertices);
  for_each(converter.stream, graph.terminals.size,
           [=] WARPFIT_KERNEL(std::int64_t i) { marks[terminals[i]] = true; });
  return marks;
}

#ifdef __CUDACC__
/// The edges as the lists see them. An undirected edge is two arcs, `edges.count` apart.
struct Arcs {
  EdgesView edges;
  Neighbours::Way way;

  struct Arc {
    std::int64_t edge;
    std::uint32_t vertex;
    std::uint32_t neighbour;
  };

  [[nodiscard]] std::int64_t count() const { return edges.undirected ? 2 * edges.count : edges.count; }

  WARPFIT_KERNEL Arc operator[](std::int64_t i) const {
    const std::int64_t edge = i < edges.count ? i : i - edges.count;
    if ((i < edges.count) == (way == Neighbours::Way::out)) return {edge, edges.from[edge], edges.to[edge]};
    return {edge, edges.to[edge], edges.from[edge]};
  }

  [[nodiscard]] WARPFIT_KERNEL bool is_listed(std::uint32_t vertex, std::uint32_t neighbour) const {
    return (edges.keeps_loops || vertex != neighbour) &&
           (way == Neighbours::Way::out || edges.is_terminal == nullptr || !edges.is_terminal[neighbour]);
  }
};

void sort_arcs(Stream stream, Arcs arcs, std::uint32_t* vertex, std::uint32_t* neighbour) {
  for_each(stream, arcs.count(), [=] WARPFIT_KERNEL(std::int64_t i) {
    const Arcs::Arc arc = arcs[i];
    vertex[i] = arc.vertex;
    neighbour[i] = arc.neighbour;
  });
  if (in_order(stream, vertex, neighbour, arcs.count())) return;
  sort_pairs(stream, neighbour, vertex, arcs.count(), bits_for(arcs.edges.vertices));
  sort_pairs(stream, vertex, neighbour, arcs.count(), bits_for(arcs.edges.vertices));
}

Buffer make_lists(Stream stream, Arcs arcs, std::int64_t* offsets) {
  const std::int64_t count = arcs.count();
  Converter converter{stream, {}};
  auto* vertex = converter.allocate<std::uint32_t>(count);
  auto* neighbour = converter.allocate<std::uint32_t>(count);
  sort_arcs(stream, arcs, vertex, neighbour);

  auto* places = converter.allocate<std::int64_t>(count + 1);
  for_each(stream, count + 1, [=] WARPFIT_KERNEL(std::int64_t i) {
    const bool listed = i < count && arcs.is_listed(vertex[i], neighbour[i]);
    places[i] = listed && (i == 0 || vertex[i] != vertex[i - 1] || neighbour[i] != neighbour[i - 1]) ? 1 : 0;
  });
  exclusive_sum(stream, places, count + 1);
  Buffer lists(read(stream, places + count) * sizeof(std::uint32_t), side_memory);
  std::uint32_t* list = lists.as<std::uint32_t>().data;
  for_each(stream, count, [=] WARPFIT_KERNEL(std::int64_t i) {
    if (places[i] != places[i + 1]) list[places[i]] = neighbour[i];
  });
  const std::int64_t* starts = offsets_from_indices(converter, vertex, count, arcs.edges.vertices);
  for_each(stream, arcs.edges.vertices + 1,
           [=] WARPFIT_KERNEL(std::int64_t v) { offsets[v] = places[starts[v]]; });
  return lists;
}

WARPFIT_KERNEL void lower(double* address, double value) {
  auto* word = reinterpret_cast<std::uint64_t*>(address);
  for (std::uint64_t seen = atomic_load(word); value < std::bit_cast<double>(seen);) {
    seen = atomic_replace(word, seen, std::bit_cast<std::uint64_t>(value));
  }
}
#endif

}  // namespace

const std::uint32_t* validated_vertices(Converter& converter, Array array, std::int64_t vertices,
                                        const std::string& what) {
  if (!is_integer(array.type)) throw InputError("the " + what + "s are not integers");
  return validated_indices(converter, array, vertices, [&](const auto& place, const auto& value) {
    return "the " + what + " " + value + ", at place " + place + ", is not a vertex: the graph has " +
           to_string(vertices) + ", counted from 0";
  });
}

Edges validated_edges(Stream stream, const GraphView& graph, bool needs_from) {
  const std::string size = "the graph has " + to_string(graph.vertices) + " vertices";
  if (graph.dense) throw InputError("only shortest paths take a dense matrix of weights: give the edges");
  if (graph.vertices < 0) throw InputError(size);
  if (graph.vertices > max_dimension)
    throw LimitError(size + ", and the limit is " + to_string(max_dimension));
  if (graph.format == Format::coo && graph.from.size != graph.to.size) {
    throw InputError("the edges have " + to_string(graph.from.size) + " starts and " +
                     to_string(graph.to.size) + " ends");
  }
  const auto count = static_cast<std::int64_t>(graph.format == Format::csc ? graph.from.size : graph.to.size);
  const bool undirected = graph.direction == Direction::undirected;
  if (side_memory == Memory::host) {
    require_host_memory(
        32.0 * static_cast<double>(graph.vertices) + (undirected ? 40.0 : 24.0) * static_cast<double>(count),
        "the graph");
  }
  Converter converter{stream, {}};
  EdgesView edges{.vertices = graph.vertices, .count = count, .undirected = undirected};
  const auto take = [&](Array array, Format grouped, const char* what) -> const std::uint32_t* {
    if (graph.format != grouped) return validated_vertices(converter, array, graph.vertices, what);
    const std::int64_t* offsets = offsets_of_vertices(converter, array, graph.vertices, count);
    if (grouped == Format::csr) edges.offsets = offsets;
    if (grouped == Format::csr && !needs_from) return nullptr;
    return indices_from_offsets(converter, offsets, graph.vertices, count);
  };
  edges.from = take(graph.from, Format::csr, "edge's start");
  edges.to = take(graph.to, Format::csc, "edge's end");
  edges.is_terminal = mark_terminals(converter, graph);
  return {edges, std::move(converter.owned)};
}

Neighbours::Neighbours([[maybe_unused]] Stream stream, const EdgesView& edges, Way way)
    : way_(way), offsets_((edges.vertices + 1) * sizeof(std::int64_t), side_memory) {
#ifdef __CUDACC__
  list_ = make_lists(stream, {edges, way}, offsets_.as<std::int64_t>().data);
  count_ = static_cast<std::int64_t>(list_.as<std::uint32_t>().size);
#else
  list_ = Buffer((edges.undirected ? 2 : 1) * edges.count * sizeof(std::uint32_t), side_memory);
  const Groups<std::uint32_t> lists{edges.vertices, offsets_.as<std::int64_t>().data,
                                    list_.as<std::uint32_t>().data};
  lists.fill(way == Way::out ? KeyedPairs{edges.count, edges.from, edges.to, edges.undirected, edges.offsets}
                             : KeyedPairs{edges.count, edges.to, edges.from, edges.undirected});
  count_ = lists.make_sets(edges.keeps_loops, way == Way::in ? edges.is_terminal : nullptr);
#endif
  offsets = offsets_.as<std::int64_t>().data;
  list = list_.as<std::uint32_t>().data;
}

#ifdef __CUDACC__
Buffer Neighbours::lightest(Stream stream, const EdgesView& edges, const double* weights) const {
  Buffer result(count() * sizeof(double), side_memory);
  double* least = result.as<double>().data;
  for_each(stream, count(),
           [=] WARPFIT_KERNEL(std::int64_t i) { least[i] = std::numeric_limits<double>::infinity(); });
  const Arcs arcs{edges, way_};
  const Lists lists{offsets, list};
  for_each(stream, arcs.count(), [=] WARPFIT_KERNEL(std::int64_t i) {
    const Arcs::Arc arc = arcs[i];
    if (!arcs.is_listed(arc.vertex, arc.neighbour)) return;
    const std::int64_t first = lists.offsets[arc.vertex];
    lower(least + first + last_at_most(lists.list + first, lists.degree(arc.vertex), arc.neighbour),
          weights[arc.edge]);
  });
  return result;
}
#endif

}  // namespace warpfit::WARPFIT_SIDE
