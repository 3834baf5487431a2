// The tables that drive the factorization and the sweeps. They hold no weight.
//
// A sweep finds the distances from every vertex to a few vertices at once, its lanes. Each vertex has a row.
// The core's rows come first, then the groups' level by level from the roots down, so that a group's boundary
// lies in earlier levels. Each lane has a label: its distances from the core, then from its ancestors.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "apsp/eliminate/groups.hpp"
#include "core/arithmetic.hpp"

namespace warpfit::apsp::eliminate {

/// The core's matrix and the labels are padded to a multiple of this many columns.
inline constexpr int strip_lanes = 128;

/// A group and its panel. That has a row for each member, and columns for the boundary, then the members.
/// The core is cut into fronts too, which have no panel and are their own boundary.
struct Front {
  std::int64_t panel;
  std::uint32_t parent;  ///< Or `none`.
  std::uint32_t first_row;
  std::uint32_t members;
  std::uint32_t boundary;  ///< Its start in the lists of boundaries. It ascends, and padding repeats its end.
  std::uint32_t degree;
  std::uint32_t depth;  ///< The first member's place among a label's ancestors.

  [[nodiscard]] constexpr std::uint32_t width() const { return round_up(degree, boundary_step); }
  [[nodiscard]] constexpr std::uint32_t pitch() const { return width() + round_up(members, boundary_step); }
};

/// Up to `slice_rows` rows, each the least of some earlier rows plus a weight.
struct alignas(16) Slice {
  std::int64_t weights;
  std::uint32_t pitch;  ///< Of the weights.
  std::uint32_t boundary;
  std::uint32_t width;
  std::uint32_t first_row;
  std::uint32_t rows;
  std::uint32_t label;  ///< Where a label has the first row, if its lane is among `places` from `place` on.
  std::uint32_t place;
  std::uint32_t places;

  [[nodiscard]] constexpr bool is_above(std::uint32_t lane_place) const {
    return lane_place - place < places;
  }
};

/// A few neighbours in a front's boundary, which all lie in one front or in the core.
struct Update {
  std::uint32_t front;
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t columns;  ///< How much of the boundary lies there or higher.
};

/// Where a level starts in each table.
struct Level {
  std::uint32_t front = 0;
  std::uint32_t slice = 0;
  std::uint32_t update = 0;
  std::uint32_t most_degree = 0;
};

struct Layout {
  explicit Layout(const Groups& groups);

  std::uint32_t vertices = 0;
  std::uint32_t core = 0;
  std::uint32_t kept = 0;  ///< The rows that are in the core or in a boundary. They have the first slots.
  std::uint32_t core_pitch = 0;
  std::uint32_t label_pitch = 0;
  std::int64_t panel_entries = 0;

  std::vector<Level> levels;  ///< The core is the first, and one more marks the end.
  std::vector<Front> fronts;
  std::vector<Slice> slices;
  std::vector<Update> updates;
  std::vector<std::uint32_t> boundary_rows, boundary_slots, boundary_depths;
  std::vector<std::uint32_t> row_of_vertex, vertex_of_row, front_of_row, slot_of_row;
  std::vector<std::uint32_t> place_of_front;  ///< In a depth-first order, where a subtree is a range.
  std::vector<std::uint32_t> root_of_front;   ///< In one of the first two levels.
};

/// The entries of the core's matrix and of all panels.
inline std::int64_t factor_entries(const Layout& layout, bool symmetric) {
  return std::int64_t{layout.core} * layout.core_pitch + (symmetric ? 1 : 2) * layout.panel_entries;
}

/// The tables of one sweep's lanes. Labels are sorted by root, so that neighbours share the core's rows.
struct Lanes {
  std::vector<std::uint32_t> places;  ///< For each lane, padded with `none`.
  std::vector<std::uint32_t> labels;  ///< For each lane.
  std::vector<std::uint32_t> rows;    ///< For each label.
  std::vector<Slice> slices;          ///< Their rows are labels, and so are their weights.

  void assign(const Layout& layout, std::span<const std::uint32_t> vertices);
};

}  // namespace warpfit::apsp::eliminate
