#include "io/vertex_weights.hpp"

#include <algorithm>
#include <cmath>

#include "io/cells.hpp"
#include "io/id_table.hpp"
#include "io/numbers.hpp"
#include "io/punctuation.hpp"
#include "io/text.hpp"

namespace warpfit::io {
namespace {

/// The column called "weight", or else the only one with a name beside that of the ids.
std::size_t find_weight_column(const IdTable& table) {
  std::vector<std::size_t> others;
  for (std::size_t i = 0; i < table.names.size(); ++i) {
    if (lower_case(table.names[i]) == "weight") return i;
    if (i != table.id_column && !table.names[i].empty()) others.push_back(i);
  }
  if (others.size() > 1) fail(table.names[0], "several columns may hold the weights; call one 'weight'");
  return others[0];
}

class WeightLines {
 public:
  explicit WeightLines(const VertexIds& ids) : ids_(ids), weights_(ids.size(), unlisted) {}

  /// A line of a table with no header that names its ids.
  void take(std::string_view line) {
    if (line.find_first_not_of(separators) == line.npos) return;
    Row row = pair_in(line);
    if (!started_ && !row.empty() && lower_case(row[0]) == "weight" && !ids_.find(row[0]))
      weight_first_ = true;
    if (weight_first_ && !row.empty()) std::swap(row[0], row[1]);
    if (!started_ && !has_id(line, row) && (row.empty() || std::isnan(weight_in(row[1]))))
      return;  // A title.
    take(line, row);
  }

  /// `row` is an id and its weight.
  void take(std::string_view line, const Row& row) {
    const double weight = row.empty() ? NAN : weight_in(row[1]);
    if (std::isnan(weight)) fail(line, "expected an id and a weight, but found ", quote(line));
    if (std::isinf(weight) || weight < 0)
      fail(line, "a weight must be finite and at least 0, not ", quote(row[1]));
    double& own = weights_[require_vertex(row[0], ids_)];
    if (own != unlisted) fail(line, "the vertex ", quote(row[0]), " is listed twice");
    own = weight;
    started_ = true;
  }

  std::vector<double> finish(std::string_view text) && {
    if (!started_) fail(text, "the file has no line with an id and a weight");
    if (has_points_ && !with_comma_.empty()) fail_ambiguous_comma(with_comma_, with_comma_, true);
    std::ranges::replace(weights_, unlisted, 0);
    return std::move(weights_);
  }

 private:
  static constexpr double unlisted = -1;
  static constexpr const char* separators = ",; \t\r";

  /// The two cells, by the first separator that gives two and an id, or else by the first that gives two.
  [[nodiscard]] Row pair_in(std::string_view line) const {
    Row first;
    for (const char separator : {'\t', ';', ',', '|', ' '}) {
      Row row = split_row(line, separator);
      if (used_cells(row) != 2 || filled_cells(row) != 2) continue;
      if (ids_.find(row[weight_first_ ? 1 : 0])) return row;
      if (first.empty()) first = row;
    }
    return first;
  }

  [[nodiscard]] bool has_id(std::string_view line, const Row& row) const {
    return ids_.find(line.substr(0, line.find_first_of(separators))) || (!row.empty() && ids_.find(row[0]));
  }

  /// NaN if it is no number. A comma that is left within a cell is a decimal mark.
  double weight_in(std::string_view cell) {
    std::string number(cell);
    std::ranges::replace(number, ',', '.');
    const double weight = to_real(number).value_or(NAN);
    if (std::isnan(weight)) return weight;
    has_points_ |= cell.find('.') != cell.npos;
    if (number != cell) with_comma_ = cell;
    if (number != cell && might_group_thousands(cell)) fail_ambiguous_comma(cell, cell, false);
    return weight;
  }

  const VertexIds& ids_;
  std::vector<double> weights_;
  bool started_ = false;
  bool weight_first_ = false;
  bool has_points_ = false;
  std::string_view with_comma_;
};

}  // namespace

std::vector<double> read_vertex_weights(std::string_view bytes, std::string_view name, const VertexIds& ids) {
  return read_text(bytes, name, [&](const Text& text) {
    WeightLines lines(ids);
    const IdTable table = find_id_table(text.view(), ids);
    const bool has_header = filled_cells(table.names) > 1;
    const std::size_t weight_column = has_header ? find_weight_column(table) : 0;
    for (const std::string_view line : table.lines) {
      if (!has_header) {
        lines.take(line);
      } else if (const Row row = table.cells(line); !row.empty()) {
        lines.take(line, {row[table.id_column], row[weight_column]});
      }
    }
    return std::move(lines).finish(text.view());
  });
}

}  // namespace warpfit::io
