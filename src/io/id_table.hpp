// The outline of a file that lists some of a graph's vertices.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "io/cells.hpp"
#include "io/vertex_ids.hpp"

namespace warpfit::io {

struct IdTable {
  Row names;  ///< Empty unless a header names a column of ids, such as "vertex".
  char separator = ',';
  std::size_t id_column = 0;
  std::vector<std::string_view> lines;  ///< Those below any header, with no blank lines or comments.

  /// As many cells as there are names. Empty for a row of empty cells.
  [[nodiscard]] Row cells(std::string_view line) const;
};

/// The header is the last such line above the first id, and titles precede it. A line that starts with an id
/// such as #tag is no comment.
IdTable find_id_table(std::string_view text, const VertexIds& ids);

}  // namespace warpfit::io
