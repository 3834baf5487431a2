#include "io/vertex_ids.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "io/cells.hpp"
#include "io/id_table.hpp"
#include "io/numbers.hpp"
#include "io/text.hpp"

namespace warpfit::io {
namespace {

/// Also takes an id as `append` writes it.
std::optional<std::uint32_t> find_cell(std::string_view cell, const VertexIds& ids) {
  const std::string id = unescape(cell);
  const auto unguarded = id.starts_with('\'') ? ids.find(id.substr(1)) : std::nullopt;
  const auto literal = ids.find(id);
  return unguarded && (!literal || needs_apostrophe(id.substr(1))) ? unguarded : literal;
}

[[noreturn]] void fail_unknown(std::string_view cell, const VertexIds& ids) {
  if (ids.size() == 0) fail(cell, "the graph has no vertex ", quote(cell), ", nor any other");
  fail(cell, "the graph has no vertex ", quote(cell), "; its ", ids.size(), " ids run from ",
       quote(ids.text(0)), " to ", quote(ids.text(ids.size() - 1)));
}

}  // namespace

std::optional<std::uint64_t> to_id_number(std::string_view word) {
  if (word.empty() || !is_digit(word[0])) return std::nullopt;
  if (word.size() > 1 && word[0] == '0' && is_digit(word[1])) return std::nullopt;
  const auto* stop = std::ranges::find_if_not(word, is_digit);
  if (stop != word.end() && word.find_first_of(".+") == word.npos) return std::nullopt;
  if (word.find('E') != word.npos) return std::nullopt;
  return to_natural(word);
}

std::pair<double, std::string_view> name_order(std::string_view name) {
  const std::string_view digits = name.substr(name.starts_with('-') ? 1 : 0);
  const bool is_integer = std::ranges::all_of(digits, is_digit);
  return {is_integer ? to_real(name).value_or(HUGE_VAL) : HUGE_VAL, name};
}

VertexIds::VertexIds(std::vector<std::uint64_t> ascending)
    : count_(std::ssize(ascending)), numbers_(std::move(ascending)) {}

VertexIds::VertexIds(std::vector<std::string> in_name_order)
    : count_(std::ssize(in_name_order)), names_(std::move(in_name_order)) {}

std::string VertexIds::text(std::uint32_t vertex) const {
  return has_names() ? names_[vertex] : std::to_string(number(vertex));
}

void VertexIds::append(std::string& out, std::uint32_t vertex) const {
  if (has_names()) return append_cell(out, names_[vertex]);
  std::array<char, 20> digits{};
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number(vertex)).ptr);
}

std::optional<std::uint32_t> VertexIds::find(std::string_view id) const {
  if (has_names()) {
    const auto found = std::ranges::lower_bound(names_, name_order(id), {}, name_order);
    return found != names_.end() && *found == id ? std::optional(found - names_.begin()) : std::nullopt;
  }
  const auto wanted = to_id_number(id);
  if (!wanted) return std::nullopt;
  const std::uint64_t place =
      numbers_.empty() ? *wanted - first_ : std::ranges::lower_bound(numbers_, *wanted) - numbers_.begin();
  return std::cmp_less(place, count_) && number(place) == *wanted ? std::optional(place) : std::nullopt;
}

std::uint32_t require_vertex(std::string_view cell, const VertexIds& ids) {
  const auto vertex = find_cell(cell, ids);
  if (!vertex) fail_unknown(cell, ids);
  return *vertex;
}

std::vector<std::uint32_t> find_vertices(std::string_view list, const VertexIds& ids) {
  if (const auto whole = ids.find(list); whole && list.find_first_of("'\"") != 0) return {*whole};
  // A name may hold blanks, so only numbers are split by them.
  char separator = ',';
  if (list.find(',') == list.npos)
    separator = list.find(';') != list.npos ? ';' : ids.has_names() ? ',' : ' ';
  Row cells;
  if (!split_row(list, separator, cells)) fail(list, "a quote is not closed in ", quote(list));
  std::vector<std::uint32_t> vertices;
  for (const std::string_view cell : cells) {
    if (!cell.empty()) vertices.push_back(require_vertex(cell, ids));
  }
  return vertices;
}

std::vector<std::uint32_t> read_vertices(std::string_view bytes, std::string_view name,
                                         const VertexIds& ids) {
  return read_text(bytes, name, [&](const Text& text) {
    std::vector<std::uint32_t> vertices;
    const IdTable table = find_id_table(text.view(), ids);
    for (const std::string_view line : table.lines) {
      if (table.names.size() <= 1) {
        std::ranges::copy(find_vertices(line, ids), std::back_inserter(vertices));
      } else if (const Row row = table.cells(line); !row.empty()) {
        vertices.push_back(require_vertex(row[table.id_column], ids));
      }
    }
    if (vertices.empty()) fail(text.view(), "the file holds no ids");
    return vertices;
  });
}

}  // namespace warpfit::io
