// The eliminated vertices in groups that share one boundary, so that each step is a small dense product.
#pragma once

#include <cstdint>
#include <vector>

#include "apsp/eliminate/order.hpp"

namespace warpfit::apsp::eliminate {

/// A warp holds one member in each lane.
inline constexpr int most_members = 32;

/// The rows of one product, which share each load of a boundary's row.
inline constexpr int slice_rows = 8;

/// Boundaries are padded to a multiple of this, for wide loads.
inline constexpr int boundary_step = 4;

/// A forest. Every route out of a group's subtree passes through its boundary, which lies within its parent's
/// members and boundary. A root's lies in the core.
struct Groups {
  struct Group {
    std::uint32_t parent;  ///< A later group, or `none`.
    std::uint32_t members;
    std::uint32_t first;  ///< Of its boundary, in `boundaries`.
    std::uint32_t degree;
  };

  std::vector<Group> groups;
  std::vector<std::uint32_t> boundaries;
  std::vector<std::uint32_t> group_of;  ///< For each vertex. It is `none` in the core.
  std::int64_t core = 0;
};

Groups gather(const Order& order);

}  // namespace warpfit::apsp::eliminate
