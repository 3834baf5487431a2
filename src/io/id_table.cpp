#include "io/id_table.hpp"

#include <algorithm>
#include <array>

#include "io/error_cells.hpp"
#include "io/scanner.hpp"
#include "io/text.hpp"

namespace warpfit::io {
namespace {

constexpr std::size_t most_titles = 8;
constexpr std::string_view separators = "\t;,|";  // The rarer within a cell come first.

/// The better the name, the lower its rank. "Node ID" and "node_ids" are "node".
std::optional<std::size_t> rank_as_id_name(std::string_view cell) {
  constexpr std::array<std::string_view, 9> names{"vertex", "vertice",  "node", "",    "source",
                                                  "target", "terminal", "seed", "name"};
  std::string name = lower_case(cell);
  std::erase_if(name, [](char c) { return c == ' ' || c == '_'; });
  if (name.ends_with('s')) name.pop_back();
  if (name.empty()) return std::nullopt;
  if (name.ends_with("id")) name.resize(name.size() - 2);
  const auto* found = std::ranges::find(names, name);
  return found == names.end() ? std::nullopt : std::optional<std::size_t>(found - names.begin());
}

char separator_of(std::string_view line) {
  const auto* found = std::ranges::find_first_of(separators, line);
  return found == separators.end() ? ',' : *found;
}

std::vector<std::string_view> find_lines(std::string_view text, const VertexIds& ids) {
  std::vector<std::string_view> lines;
  for (Scanner scanner(text); !scanner.rest().empty();) {
    std::string_view line = scanner.line();
    while (line.ends_with('\r')) line.remove_suffix(1);
    const std::string_view first = Scanner(line).word();
    if (first.empty()) continue;
    if (starts_comment(first[0]) && !ids.find(first.substr(0, first.find_first_of(separators))) &&
        !ids.find(line)) {
      refuse_error_cells(line);
    } else {
      lines.push_back(line);
    }
  }
  return lines;
}

}  // namespace

Row IdTable::cells(std::string_view line) const {
  Row row;
  if (!split_row(line, separator, row)) fail(line, "a quote is not closed on its line");
  if (used_cells(row) > names.size()) {
    fail(line, "this line has ", used_cells(row), " columns, but the header has ", names.size(),
         "; put quotes round a cell that holds the separator");
  }
  row.resize(used_cells(row) == 0 ? 0 : names.size(), line.substr(line.size()));
  return row;
}

IdTable find_id_table(std::string_view text, const VertexIds& ids) {
  IdTable table{.lines = find_lines(text, ids)};
  std::size_t first_row = 0;
  for (std::size_t i = 0; i < std::min(table.lines.size(), most_titles + 1); ++i) {
    const char separator = separator_of(table.lines[i]);
    const Row row = split_row(table.lines[i], separator);
    if (std::ranges::any_of(row, [&](auto cell) { return ids.find(cell).has_value(); })) break;
    const auto rank = [](std::string_view cell) { return rank_as_id_name(cell).value_or(SIZE_MAX); };
    const auto best = std::ranges::min_element(row, {}, rank);
    if (best == row.end() || rank(*best) == SIZE_MAX) continue;
    table.names = row;
    table.separator = separator;
    table.id_column = best - row.begin();
    first_row = i + 1;
  }
  table.lines.erase(table.lines.begin(), table.lines.begin() + first_row);
  return table;
}

}  // namespace warpfit::io
