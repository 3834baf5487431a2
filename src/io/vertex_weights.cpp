#include "io/vertex_weights.hpp"

#include <algorithm>
#include <cmath>

#include "io/cells.hpp"
#include "io/numbers.hpp"
#include "io/punctuation.hpp"
#include "io/scanner.hpp"
#include "io/text.hpp"

namespace warpfit::io {
namespace {

/// The two cells, by the first separator that gives two. Empty if none does.
Row pair_in(std::string_view line) {
  for (const char separator : {'\t', ';', ',', '|', ' '}) {
    if (Row row = split_row(line, separator); used_cells(row) == 2 && filled_cells(row) == 2) return row;
  }
  return {};
}

/// NaN if it is no number. A comma that is left within a cell is a decimal mark.
double weight_in(std::string_view cell) {
  if (cell.find(',') != cell.npos && might_group_thousands(cell)) fail_ambiguous_comma(cell, cell, false);
  std::string number(cell);
  std::ranges::replace(number, ',', '.');
  return to_real(number).value_or(NAN);
}

}  // namespace

std::vector<double> read_vertex_weights(std::string_view bytes, std::string_view name, const VertexIds& ids) {
  return read_text(bytes, name, [&](const Text& text) {
    constexpr double unlisted = -1;
    std::vector<double> weights(ids.size(), unlisted);
    bool started = false;
    for (Scanner scanner(text.view()); scanner.find_record();) {
      const std::string_view line = scanner.line();
      if (line.find_first_not_of(",; \t\r") == line.npos) continue;
      const Row row = pair_in(line);
      const double weight = row.empty() ? NAN : weight_in(row[1]);
      // Above the first weight, only a line that starts with an id is no title or header.
      const bool has_id =
          ids.find(line.substr(0, line.find_first_of(",; \t\r"))) || (!row.empty() && ids.find(row[0]));
      if (std::isnan(weight) && !started && !has_id) continue;
      if (std::isnan(weight)) fail(line, "expected an id and a weight, but found ", quote(line));
      if (std::isinf(weight) || weight < 0)
        fail(line, "a weight must be finite and at least 0, not ", quote(row[1]));
      double& own = weights[require_vertex(row[0], ids)];
      if (own != unlisted) fail(line, "the vertex ", quote(row[0]), " is listed twice");
      own = weight;
      started = true;
    }
    if (!started) fail(text.view(), "the file has no line with an id and a weight");
    std::ranges::replace(weights, unlisted, 0);
    return weights;
  });
}

}  // namespace warpfit::io
