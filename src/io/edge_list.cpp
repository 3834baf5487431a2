// Edge lists: a table with an edge in each row. Ids are read as the narrowest kind that holds them all:
// 32-bit numbers, 64-bit numbers, or names. A kind is given up at the first id that it cannot hold.
#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>
#include <utility>

#include "core/host_memory.hpp"
#include "io/assembly.hpp"
#include "io/chunks.hpp"
#include "io/edge_doubts.hpp"
#include "io/edge_table.hpp"
#include "io/error_cells.hpp"
#include "io/graph_formats.hpp"
#include "io/numbering.hpp"
#include "io/numbers.hpp"
#include "io/plain_line.hpp"
#include "io/punctuation.hpp"
#include "io/scanner.hpp"

namespace warpfit::io {
namespace {

/// An id that the kind being tried cannot hold.
struct Misfit {
  std::string_view cell;
};

template <class Id>
constexpr bool is_name = std::is_same_v<Id, std::string_view>;

template <class Id>
Id read_id(std::string_view cell) {
  if constexpr (is_name<Id>) {
    return cell;
  } else {
    const auto number = to_id_number(cell);
    if (!number || *number >= std::numeric_limits<Id>::max()) throw Misfit{cell};
    return *number;
  }
}

/// Splits a line, and checks that it has the table's shape. False for a row of empty cells.
bool split_edge(std::string_view line, const EdgeTable& table, const Columns& columns, Row& row) {
  if (!split_row(line, table.separator, row)) fail(line, "a quote is not closed on its line");
  const std::size_t used = used_cells(row);
  if (used == 0) return false;
  const Row& names = table.heading.names;
  if (used > table.most_cells || (row.size() < table.fewest_cells && used > 1)) {
    fail(line, "this line has ", used, " columns, but the ", names.empty() ? "first" : "header", " has ",
         table.heading.holds_data.size(), "; put quotes round a cell that holds the separator",
         names.empty() ? ", or say how to read the file with --from and --to, --header or --format" : "");
  }
  for (const std::size_t column : {columns.from, columns.to}) {
    if (column >= used || row[column].empty()) fail(line, "column ", column + 1, " has no vertex");
  }
  if (row == names) fail(line, "the header is repeated here; remove it");
  if (columns.weight && *columns.weight >= row.size())
    row.resize(*columns.weight + 1, line.substr(line.size()));
  return true;
}

/// Reads edges from `edge` on for as long as their lines are plain, and returns the lines that are left.
template <class Id>
std::string_view read_plain_edges(std::string_view lines, const EdgeTable& table, Ends<Id>& ends,
                                  Storage<double>& weights, std::size_t& edge) {
  const bool has_third = table.heading.holds_data.size() == 3;
  const char separator = table.separator;
  std::size_t k = edge;
  for (; lines.size() >= PlainLine::reach; ++k) {
    PlainLine line(lines);
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    double weight = 0;
    if (!line.id(separator, from) || !line.id(separator, to)) break;
    if ((has_third && !line.real(weight)) || !line.end()) break;
    if (std::max(from, to) >= std::numeric_limits<Id>::max()) break;
    ends.from[k] = from;
    ends.to[k] = to;
    if (!weights.empty()) weights[k] = weight;
    lines.remove_prefix(line.size());
  }
  edge = k;
  return lines;
}

/// Reads the weights again, in order, where one was not a plain number: it is bad, or has a decimal comma.
void reread_weights(const EdgeTable& table, const Columns& columns, std::size_t column,
                    Storage<double>& weights) {
  std::string_view with_comma;
  bool comma_is_certain = false;
  bool has_point = false;
  Row row;
  std::string_view lines = table.rows;
  for (double& weight : weights) {
    while (!split_edge(take_row(lines), table, columns, row)) continue;
    const std::string_view cell = row[column];
    std::string spelling(cell);
    std::ranges::replace(spelling, ',', '.');
    const auto respelled = spelling != cell ? to_real(spelling) : std::nullopt;
    weight = respelled ? *respelled : read_weight(cell);
    has_point = has_point || cell.find('.') != cell.npos;
    if (respelled && with_comma.empty()) with_comma = cell;
    if (respelled && !might_group_thousands(cell.substr(cell[0] == '-' ? 1 : 0))) comma_is_certain = true;
  }
  if (!comma_is_certain || has_point) fail_ambiguous_comma(with_comma, with_comma, has_point);
}

template <class Id>
void read_edges(const EdgeTable& table, const Columns& columns, const Chunks& chunks, Graph& graph) {
  const std::size_t bytes_each = 2 * sizeof(Id) + 2 * sizeof(std::uint32_t) + (columns.weight ? 8 : 0);
  require_host_memory(static_cast<double>(chunks.items() * bytes_each),
                      join("a graph of ", chunks.items(), " edges"));
  Ends<Id> ends{Storage<Id>(chunks.items()), Storage<Id>(chunks.items())};
  graph.weights.resize(columns.weight ? chunks.items() : 0);
  const bool may_be_plain = columns.from == 0 && columns.to == 1 && table.heading.holds_data.size() <= 3 &&
                            columns.weight.value_or(2) == 2;
  std::vector<std::size_t> blank_rows;
  std::mutex mutex;
  chunks.parse([&](std::string_view lines, std::size_t edge) {
    for (Row row;; ++edge) {
      if constexpr (!is_name<Id>) {
        if (may_be_plain) lines = read_plain_edges(lines, table, ends, graph.weights, edge);
      }
      const std::string_view line = take_row(lines);
      if (line.empty()) return;
      if (!split_edge(line, table, columns, row)) {
        // The first edge holds its place for now, since that adds no vertex.
        split_edge(Scanner(table.rows).line(), table, columns, row);
        const std::scoped_lock lock(mutex);
        blank_rows.push_back(edge);
      }
      ends.from[edge] = read_id<Id>(row[columns.from]);
      ends.to[edge] = read_id<Id>(row[columns.to]);
      if (columns.weight) graph.weights[edge] = to_real(row[*columns.weight]).value_or(NAN);
    }
  });
  number_vertices(std::move(ends), graph);
  for (const std::size_t edge : blank_rows) graph.from[edge] = no_edge;
  if (!blank_rows.empty()) drop_unused_edges(graph);
  if (columns.weight &&
      std::ranges::any_of(graph.weights, [](double weight) { return std::isnan(weight); })) {
    reread_weights(table, columns, *columns.weight, graph.weights);
  }
}

/// Returns the first id that is no number, if there is one.
std::string_view read_any_edges(const EdgeTable& table, const Columns& columns, Graph& graph) {
  const Chunks chunks(table.rows, count_records_with_no_errors);
  try {
    try {
      read_edges<std::uint32_t>(table, columns, chunks, graph);
    } catch (const Misfit& misfit) {
      if (!to_id_number(misfit.cell)) throw;
      read_edges<std::uint64_t>(table, columns, chunks, graph);
    }
  } catch (const Misfit& misfit) {
    read_edges<std::string_view>(table, columns, chunks, graph);
    return misfit.cell;
  }
  return {};
}

/// What the first comments say. KONECT has "% sym weighted", then perhaps "% EDGES VERTICES VERTICES".
struct Preamble {
  bool is_konect = false;
  bool is_undirected = false;
  std::string_view counts;
};

Preamble read_preamble(std::string_view text, const GraphOptions& options) {
  Scanner scanner(text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())));
  const std::string_view mark = scanner.word();
  const std::string kind = lower_case(scanner.word());
  if (mark == "#")
    return {.is_undirected = kind == "undirected" && lower_case(scanner.word()).starts_with("graph")};
  if (mark != "%") return {};
  if (kind == "bip" && options.format != GraphFormat::edges) {
    fail(mark, "the graph is bipartite, and each side numbers its vertices from 1; give the sides different ",
         "ids, or use --format edges to take equal ids for one vertex");
  }
  if (kind != "sym" && kind != "asym") return {};
  scanner.line();
  return {true, kind == "sym", scanner.word() == "%" ? scanner.line() : ""};
}

/// Adds the vertices with no edge, where the counts are those of this file.
void apply_konect_counts(const Text& text, std::string_view counts, Graph& graph) {
  const auto words = Scanner(counts).words();
  if (words.size() != 3 || words[1] != words[2] || !to_natural(words[0]) || !to_natural(words[1])) return;
  Scanner scanner(counts);
  if (const std::uint64_t promised = scanner.natural("number of edges"); promised != graph.edges()) {
    graph.notes.push_back(
        join("line ", text.line_of(counts), " promises ", promised, " edges, and there are ", graph.edges()));
  }
  const std::uint64_t vertices = read_dimension(scanner, "number of vertices");
  const VertexIds used = graph.ids;
  if (used.has_names() || used.number(0) == 0 || used.number(used.size() - 1) > vertices) return;
  declare_vertices(graph, static_cast<std::int64_t>(vertices), 1, text.line_of(counts));
  if (graph.vertices() == used.size()) return;
  for (auto* ends : {&graph.from, &graph.to}) {
    for (std::uint32_t& vertex : *ends) vertex = used.number(vertex) - 1;
  }
}

const char* name_separator(char separator) {
  if (separator == ' ') return "blanks";
  return separator == ',' ? "commas" : separator == ';' ? "semicolons" : separator == '|' ? "bars" : "tabs";
}

}  // namespace

Graph read_edge_list(const Text& text, const GraphOptions& options) {
  const Preamble preamble = read_preamble(text.view(), options);
  const EdgeTable table = find_edge_table(text.view(), options);
  refuse_error_cells({text.view().begin(), table.rows.begin()});
  if (!preamble.is_konect) refuse_other_tables(table, options);
  const Convention convention = preamble.is_konect ? Convention{.third_is_weight = true} : Convention{};
  const Columns columns = choose_columns(table.heading, options, convention);
  Graph graph{
      .direction = preamble.is_undirected ? Direction::undirected : Direction::directed,
      .format = preamble.is_konect ? "KONECT" : join("edge list with ", name_separator(table.separator)),
      .columns = describe(columns, table.heading)};
  const std::string_view first_name = read_any_edges(table, columns, graph);
  if (preamble.is_konect) {
    apply_konect_counts(text, preamble.counts, graph);
  } else {
    review_edges(text, table, first_name, options, graph);
    if (columns.weight) review_weights(table, *columns.weight, graph);
  }
  return graph;
}

}  // namespace warpfit::io
