// METIS: a header "VERTICES EDGES [FMT [NCON]]", then a line of neighbours for each vertex. A blank line is
// a vertex with none. The digits of FMT announce a size and NCON weights before the neighbours, and a weight
// after each. An edge is listed at both ends and counted once.
#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "io/assembly.hpp"
#include "io/chunks.hpp"
#include "io/graph_formats.hpp"
#include "io/numbering.hpp"
#include "io/numbers.hpp"
#include "io/scanner.hpp"

namespace warpfit::io {
namespace {

struct Header {
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
  std::uint64_t vertex_fields = 0;
  bool has_weights = false;
  bool has_only_sizes = false;
  std::size_t words = 0;
  std::string_view line;
  std::string_view body;
};

std::optional<Header> find_header(std::string_view text) {
  Scanner scanner(skip_records(text, 0));
  const std::string_view line = scanner.rest();
  const auto words = scanner.words();
  if (words.size() < 2 || words.size() > 4 ||
      !std::ranges::all_of(words, [](auto word) { return to_natural(word).has_value(); })) {
    return std::nullopt;
  }
  const auto number = [&](std::size_t i) { return i < words.size() ? to_natural(words[i]).value_or(0) : 0; };
  const std::uint64_t fmt = number(2);
  if (fmt > 111 || fmt / 10 % 10 > 1 || fmt % 10 > 1 || number(3) > text.size()) return std::nullopt;
  const std::uint64_t vertex_fields = fmt / 100 + fmt / 10 % 10 * std::max<std::uint64_t>(number(3), 1);
  return Header{number(0),  number(1),    vertex_fields, fmt % 10 == 1,
                fmt == 100, words.size(), line,          scanner.rest()};
}

/// Calls `visit(line)` for each line but the comments.
template <class Visit>
void each_vertex(std::string_view lines, const Visit& visit) {
  for (Scanner scanner(lines); !scanner.rest().empty();) {
    const char* first = scanner.rest().begin();
    const std::string_view line = scanner.line();
    const auto* start = std::ranges::find_if_not(line, is_blank);
    if (start == line.end() || !starts_comment(*start))
      visit(std::string_view(first, scanner.rest().begin()));
  }
}

std::size_t count_vertices(std::string_view lines) {
  std::size_t count = 0;
  each_vertex(lines, [&](std::string_view /*line*/) { ++count; });
  return count;
}

std::size_t count_words(std::string_view line) {
  std::size_t count = !line.empty() && !ends_word(line[0]) ? 1 : 0;
  for (std::size_t i = 1; i < line.size(); ++i) count += ends_word(line[i - 1]) & !ends_word(line[i]);
  return count;
}

std::size_t count_neighbours(std::string_view line, const Header& header) {
  const std::size_t words = count_words(line);
  const std::size_t after_fields = words - std::min<std::size_t>(words, header.vertex_fields);
  return header.has_weights ? (after_fields + 1) / 2 : after_fields;
}

Chunks count_arcs(const Header& header) {
  return {header.body, [&](std::string_view lines) {
            std::size_t count = 0;
            each_vertex(lines, [&](std::string_view line) { count += count_neighbours(line, header); });
            return count;
          }};
}

void read_neighbours(std::string_view line, const Header& header, std::uint64_t vertex, Graph& graph,
                     std::size_t& arc) {
  Scanner scanner(line);
  if (vertex >= header.vertices) {
    if (!scanner.find_record()) return;
    fail(line, "METIS has one line for each of the ", header.vertices, " vertices, blank lines included, ",
         "and this is one more; if this is an edge list, use --format edges");
  }
  for (std::uint64_t field = 0; field < header.vertex_fields; ++field) scanner.real("vertex's weight");
  for (const std::size_t last = arc + count_neighbours(line, header); arc < last; ++arc) {
    graph.from[arc] = vertex;
    graph.to[arc] = scanner.index(header.vertices, "neighbour");
    const std::string_view weight = header.has_weights ? scanner.word() : "";
    if (header.has_weights && weight.empty()) fail(weight, "the last neighbour has no weight");
    if (!graph.weights.empty()) graph.weights[arc] = read_weight(weight);
  }
}

double weight_of(const Graph& graph, std::size_t arc) {
  return graph.weights.empty() ? 1 : graph.weights[arc] + 0.0;
}

/// Names an edge that only one of its ends lists, or that they weigh differently.
[[noreturn]] void fail_one_sided(const Graph& graph, const Header& header) {
  using Arc = std::tuple<std::uint32_t, std::uint32_t, double>;
  std::vector<Arc> arcs(graph.edges());
  for (std::size_t k = 0; k < arcs.size(); ++k) arcs[k] = {graph.from[k], graph.to[k], weight_of(graph, k)};
  std::ranges::sort(arcs);
  const auto count = [&](Arc arc) { return std::ranges::equal_range(arcs, arc).size(); };
  const Arc arc =
      *std::ranges::find_if(arcs, [&](Arc a) { return count(a) > count({get<1>(a), get<0>(a), get<2>(a)}); });
  std::string_view where;
  std::uint32_t vertex = 0;
  each_vertex(header.body, [&](std::string_view line) { where = vertex++ == get<0>(arc) ? line : where; });
  fail(where, "vertex ", get<0>(arc) + 1, " lists ", get<1>(arc) + 1, ", which does not list it in return",
       graph.weights.empty() ? "" : " with the same weight", "; in METIS a blank line is a vertex too");
}

/// Keeps each edge once. The hashes of the arcs that go up cancel those of the arcs that go down.
void fold_arcs(Graph& graph, const Header& header) {
  std::uint64_t balance = 0;
  for (std::size_t k = 0; k < graph.edges(); ++k) {
    const auto [low, high] = std::minmax(graph.from[k], graph.to[k]);
    const std::uint64_t hash = mix_bits(mix_bits(std::uint64_t{low} << 32 | high) +
                                        std::bit_cast<std::uint64_t>(weight_of(graph, k)));
    balance += low == high ? 0 : graph.from[k] == low ? hash : -hash;
  }
  if (balance != 0) fail_one_sided(graph, header);
  for (std::size_t k = 0; k < graph.edges(); ++k) {
    graph.from[k] = graph.from[k] > graph.to[k] ? no_edge : graph.from[k];
  }
  drop_unused_edges(graph);
  graph.direction = Direction::undirected;
}

Graph read_body(const Text& text, Header header, const GraphOptions& options) {
  Graph graph{.format = "METIS"};
  const std::size_t line = text.line_of(header.line);
  Scanner counts(header.line);
  declare_vertices(graph, read_dimension(counts, "number of vertices"), 1, line);

  // The GAP suite writes FMT 100 with no sizes, and counts every neighbour as an edge.
  if (header.has_only_sizes && count_words(header.body) == header.edges) header.vertex_fields = 0;
  const Chunks vertices(header.body, count_vertices);
  const Chunks arcs = count_arcs(header);
  allocate_edges(graph, arcs.items(), header.has_weights && options.wants_weights());
  arcs.parse([&](std::string_view lines, std::size_t arc) {
    std::uint64_t vertex = vertices.first_item(lines);
    each_vertex(lines, [&](std::string_view each) { read_neighbours(each, header, vertex++, graph, arc); });
  });

  if (arcs.items() == header.edges && header.edges > 0) {
    graph.format += ", each edge listed once";
    return graph;
  }
  std::size_t loops = 0;
  for (std::size_t k = 0; k < graph.edges(); ++k) loops += graph.from[k] == graph.to[k] ? 1 : 0;
  if (arcs.items() + loops != 2 * header.edges) require_edges(text, arcs.items() / 2, header.edges, line);
  fold_arcs(graph, header);
  return graph;
}

}  // namespace

bool has_metis_header(std::string_view text) { return find_header(text).has_value(); }

Graph read_metis(const Text& text, const GraphOptions& options) {
  const auto header = find_header(text.view());
  if (!header) fail(skip_records(text.view(), 0), "METIS starts with 'VERTICES EDGES [FMT [NCON]]'");
  return read_body(text, *header, options);
}

std::optional<Graph> try_metis(const Text& text, const GraphOptions& options) {
  const auto header = find_header(text.view());
  if (!header || header->edges == 0 || std::max(header->vertices, header->edges) > header->body.size() ||
      !skip_records(header->body, header->vertices).empty()) {
    return std::nullopt;
  }
  Graph graph;
  try {
    graph = read_body(text, *header, options);
  } catch (const ParseError&) {
    return std::nullopt;
  }
  for (Scanner scanner(header->body); scanner.find_record();) {
    if (count_words(scanner.line()) != header->words) return graph;
  }
  if (graph.direction == Direction::directed || graph.vertices() < 3) return std::nullopt;
  fail(header->line, "this is valid both as METIS and as an edge list; use --format metis or --format edges");
}

}  // namespace warpfit::io
