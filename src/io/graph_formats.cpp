#include "io/graph_formats.hpp"

#include <algorithm>
#include <cmath>

#include "core/host_memory.hpp"
#include "io/numbers.hpp"

namespace warpfit::io {

void declare_vertices(Graph& graph, std::int64_t count, std::int64_t first, std::size_t line) {
  constexpr double bytes_per_vertex = 32;  // Offsets both ways, queues and a result, even with no edge.
  require_host_memory(static_cast<double>(count) * bytes_per_vertex,
                      join("a graph of ", count, " vertices", line == 0 ? "" : join(" (line ", line, ")")));
  graph.ids = VertexIds(first, count);
}

void allocate_edges(Graph& graph, std::size_t count, bool has_weights) {
  const std::size_t bytes_each = 2 * sizeof(std::uint32_t) + (has_weights ? sizeof(double) : 0);
  require_host_memory(static_cast<double>(count * bytes_each), join("a graph of ", count, " edges"));
  graph.from.resize(count);
  graph.to.resize(count);
  graph.weights.resize(has_weights ? count : 0);
}

void drop_unused_edges(Graph& graph) {
  const bool has_weights = !graph.weights.empty();
  std::size_t kept = std::ranges::find(graph.from, no_edge) - graph.from.begin();
  for (std::size_t k = kept; k < graph.edges(); ++k) {
    const std::uint32_t from = graph.from[k];
    graph.from[kept] = from;
    graph.to[kept] = graph.to[k];
    if (has_weights) graph.weights[kept] = graph.weights[k];
    kept += from != no_edge ? 1 : 0;
  }
  allocate_edges(graph, kept, has_weights);
}

void require_edges(const Text& text, std::uint64_t found, std::uint64_t promised, std::size_t line) {
  if (found == promised) return;
  fail(text.view().substr(text.view().size()), "the file ends after ", found, " edges, but line ", line,
       " promises ", promised);
}

double read_weight(std::string_view word) {
  if (word.empty()) fail(word, "the weight is blank");
  const auto weight = to_real(word);
  if (!weight && word.find(',') != word.npos && is_digit(word.back()))
    fail(word, "the weight ", quote(word), " is not a plain number; write it with no thousands separator");
  if (!weight || std::isnan(*weight)) fail(word, "the weight ", quote(word), " is not a number");
  return *weight;
}

}  // namespace warpfit::io
