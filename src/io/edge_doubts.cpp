#include "io/edge_doubts.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "io/chunks.hpp"
#include "io/numbers.hpp"
#include "io/punctuation.hpp"
#include "io/scanner.hpp"

namespace warpfit::io {
namespace {

bool is_square_matrix(const EdgeTable& table) {
  const Row& names = table.heading.names;
  const bool has_labels = names.size() > 2 && names[1] == table.sample[0][0];
  const std::size_t order = table.sample[0].size() - (has_labels ? 1 : 0);
  if (order < 3 && !has_labels) return false;
  for (std::size_t i = 0; i < std::min(order, table.sample.size()); ++i) {
    const Row& row = table.sample[i];
    if (!has_labels && (i >= row.size() || to_real(row[i]) != 0.0)) return false;
  }
  return count_records(table.rows) == order;
}

/// "VERTICES EDGES" above the edges, as in many textbooks and contests.
bool first_edge_is_counts(const Graph& graph) {
  const std::size_t others = graph.edges() - 1;
  if (graph.ids.has_names() || others < 3 || graph.ids.number(graph.to[0]) != others) return false;
  std::uint32_t last = 0;
  for (std::size_t k = 1; k < graph.edges(); ++k) last = std::max({last, graph.from[k], graph.to[k]});
  return graph.ids.number(graph.from[0]) - graph.ids.number(last) <= 1;
}

bool first_edge_is_alone(const Graph& graph) {
  const auto touches = [&](std::uint32_t vertex) { return vertex == graph.from[0] || vertex == graph.to[0]; };
  return graph.edges() > 1 && std::none_of(graph.from.begin() + 1, graph.from.end(), touches) &&
         std::none_of(graph.to.begin() + 1, graph.to.end(), touches);
}

/// Where ids are names, #python in a row of the table's shape may be a hashtag.
void refuse_commented_edges(std::string_view text, const EdgeTable& table, const GraphOptions& options) {
  if (table.separator == ' ') return;
  for (std::size_t at = text.find('#'); at != text.npos; at = text.find('#', at + 1)) {
    if (at > 0 && text[at - 1] != '\n') continue;
    const std::string_view line = Scanner(text.substr(at + 1)).line();
    const Row row = split_row(line, table.separator);
    if (line.empty() || is_blank(line[0]) || row.size() != table.sample[0].size()) continue;
    if (names_both_ends(row, options) || filled_cells(row) < 2) continue;
    fail(line, "this is a comment, or an edge from ", quote(join('#', row[0])),
         "; put a blank after the # of a comment, or quotes round an id");
  }
}

bool most_ids_are_numbers(const VertexIds& ids) {
  return to_id_number(ids.text(ids.size() / 2)).has_value();  // Numbers sort before other names.
}

/// Notes the first two ids that are the same but for letter case, a full stop at the end, or an unseen blank.
void note_near_twins(Graph& graph) {
  const auto fold = [&](std::uint32_t vertex) {
    std::string name = lower_case(graph.ids.text(vertex));
    for (const std::string_view unseen : {"\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF"}) {
      if (name.ends_with(unseen)) name.resize(name.size() - unseen.size());
      if (name.starts_with(unseen)) name.erase(0, unseen.size());
    }
    if (name.ends_with('.')) name.pop_back();
    return name;
  };
  std::vector<std::pair<std::size_t, std::uint32_t>> hashes(graph.vertices());
  constexpr std::size_t block = 4096;
  parallel_for(hashes.size() / block + 1, [&](std::size_t task) {
    for (std::size_t i = task * block; i < std::min((task + 1) * block, hashes.size()); ++i)
      hashes[i] = {std::hash<std::string>()(fold(i)), i};
  });
  std::sort(hashes.begin(), hashes.end());
  const auto twin = std::ranges::adjacent_find(
      hashes, [&](auto a, auto b) { return a.first == b.first && fold(a.second) == fold(b.second); });
  if (twin == hashes.end()) return;
  graph.notes.push_back(join(quote(graph.ids.text(twin[0].second)), " and ",
                             quote(graph.ids.text(twin[1].second)), " were read as different vertices"));
}

}  // namespace

void refuse_other_tables(const EdgeTable& table, const GraphOptions& options) {
  const std::string_view first = table.sample[0][0];
  if (first.find_first_of("([") == 0 && first.find_first_of(")]") == first.npos && table.rows[0] != '"') {
    fail(first, "the bracket in ", quote(first), " would be part of an id; remove it, or quote the id");
  }
  const auto has_label = [](const Row& row) { return row[0].ends_with(':'); };
  if (table.separator == ' ' && !options.names_ends() && std::ranges::all_of(table.sample, has_label)) {
    fail(first, "this looks like an adjacency list; write one edge a line, or if ", quote(first),
         " is an id, name the columns with --from and --to");
  }
  if (!options.names_ends() && is_square_matrix(table)) {
    fail(table.rows, "this looks like an adjacency matrix; save it as .npy or Matrix Market, or if it is an ",
         "edge list, name its columns with --from and --to");
  }
}

void review_edges(const Text& text, const EdgeTable& table, std::string_view first_name,
                  const GraphOptions& options, Graph& graph) {
  const bool may_have_header = !options.header && table.heading.names.empty();
  if (may_have_header && table.separator == ' ' && first_edge_is_counts(graph)) {
    fail(table.rows, "this line is an edge, or counts the vertices and edges; use --no-header or --header");
  }
  if (!table.title.empty()) {
    graph.notes.push_back(join("line ", text.line_of(table.title), " was skipped as a title"));
  }
  if (const std::size_t width = used_cells(table.sample[0]);
      width > 3 && table.heading.names.empty() && !options.names_ends()) {
    graph.notes.push_back(join("there are ", width, " columns and no header; --from and --to choose others"));
  }
  if (!graph.ids.has_names()) return;
  refuse_commented_edges(text.view(), table, options);
  if (may_have_header && first_edge_is_alone(graph)) {
    graph.notes.push_back(join("line ", text.line_of(table.rows), " was read as an edge, though no other ",
                               "edge has its ids; if it names the columns, use --header"));
  }
  if (text.line_of(first_name) > text.line_of(table.rows) || most_ids_are_numbers(graph.ids)) {
    graph.notes.push_back(join("all ids were read as names, since line ", text.line_of(first_name), " has ",
                               quote(first_name), " among numbers"));
  }
  note_near_twins(graph);
}

// Where semicolons separate cells, points often group thousands, and smaller numbers then have none.
void review_weights(const EdgeTable& table, std::size_t column, Graph& graph) {
  if (table.separator != ';') return;
  std::string_view grouped;
  bool has_whole = false;
  for (const Row& row : table.sample) {
    if (column >= row.size() || row[column].empty()) continue;
    std::string spelling(row[column]);
    std::ranges::replace(spelling, '.', ',');
    if (spelling == row[column]) {
      has_whole = true;
    } else if (might_group_thousands(spelling)) {
      grouped = row[column];
    } else {
      return;
    }
  }
  if (has_whole && !grouped.empty())
    graph.notes.push_back(
        join("the point in ", quote(grouped), " was read as a decimal point, not as thousands"));
}

}  // namespace warpfit::io
