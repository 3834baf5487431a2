// The caller's question, reduced to one that methods answer.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "apsp/graph.hpp"

namespace warpfit::apsp {

/// Sources and targets are vertices of the working graph. That has the caller's vertices, and after them a
/// copy of each terminal that is a source: the copy has the arcs out, and the terminal itself the arcs in.
struct Reduced {
  Graph graph;
  Home home;
  ElementType answer = ElementType::f64;
  double limit = infinity<double>;
  std::vector<std::uint32_t> sources;
  std::optional<std::vector<std::uint32_t>> targets;  ///< Unset is each of the caller's vertices.
  std::vector<std::uint32_t> copied;                  ///< The terminal behind each copy, ascending.

  /// Empty unless there were negative weights. See `remove_negative_weights`.
  std::vector<double> potentials;

  /// Where potentials round, each arc's own weight. Distances are then added up anew along their routes.
  std::vector<double> own_weights;

  std::int64_t shares = 1;  ///< The method is planned for one of so many equal shares of the rows.

  [[nodiscard]] std::int64_t share_rows() const { return (rows() + shares - 1) / shares; }
  [[nodiscard]] std::int64_t first_copy() const { return graph.vertices - std::ssize(copied); }
  [[nodiscard]] std::int64_t rows() const { return std::ssize(sources); }
  [[nodiscard]] std::int64_t columns() const { return targets ? std::ssize(*targets) : first_copy(); }

  [[nodiscard]] std::uint32_t original(std::uint32_t vertex) const {
    return vertex < first_copy() ? vertex : copied[vertex - first_copy()];
  }

  /// Potentials change which distances are small.
  [[nodiscard]] double working_limit() const {
    return potentials.empty() ? std::max(limit, 0.0) : infinity<double>;
  }
};

/// Throws for any input that is wrong.
Reduced reduce(const GraphView& view, const ApspOptions& options, Memory memory);

/// Whether the question may be put the other way round, as `transposed` does.
bool can_transpose(const Reduced& reduced);

/// From the targets to the sources, against the arcs.
Reduced transposed(const Reduced& reduced);

[[noreturn]] void refuse_overflow(ElementType answer);

}  // namespace warpfit::apsp
