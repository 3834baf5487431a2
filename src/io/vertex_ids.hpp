// A file's own ids for the vertices 0, 1, 2 and on, in ascending order.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace warpfit::io {

/// 7, and 7.0 or 1e+05 as data frames write them. 007, +7 and 2e3 are names: a number would lose them. So is
/// 1.23457E+11, which a spreadsheet has rounded.
std::optional<std::uint64_t> to_id_number(std::string_view word);

/// Sorts names: those that are integers by their value, then the others by their bytes.
std::pair<double, std::string_view> name_order(std::string_view name);

class VertexIds {
 public:
  VertexIds() = default;
  VertexIds(std::uint64_t first, std::int64_t count) : first_(first), count_(count) {}
  explicit VertexIds(std::vector<std::uint64_t> ascending);
  explicit VertexIds(std::vector<std::string> in_name_order);

  [[nodiscard]] std::int64_t size() const { return count_; }
  [[nodiscard]] bool has_names() const { return !names_.empty(); }

  /// Only where there are no names.
  [[nodiscard]] std::uint64_t number(std::uint32_t vertex) const {
    return numbers_.empty() ? first_ + vertex : numbers_[vertex];
  }

  [[nodiscard]] std::string text(std::uint32_t vertex) const;

  /// Appends the id as a CSV cell.
  void append(std::string& out, std::uint32_t vertex) const;

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view id) const;

 private:
  std::uint64_t first_ = 0;
  std::int64_t count_ = 0;
  std::vector<std::uint64_t> numbers_;
  std::vector<std::string> names_;
};

/// Fails at the cell if it is no id.
std::uint32_t require_vertex(std::string_view cell, const VertexIds& ids);

/// The vertices of a list such as `7,900` or `Oslo,"Washington, DC"`. Its errors name no file.
std::vector<std::uint32_t> find_vertices(std::string_view list, const VertexIds& ids);

/// The vertices of a file with such a list on each line, perhaps under a header such as "vertex".
std::vector<std::uint32_t> read_vertices(std::string_view bytes, std::string_view name, const VertexIds& ids);

}  // namespace warpfit::io
