// Which vertices to eliminate, and in what order. Only the pattern counts, and every arc counts both ways.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "apsp/method.hpp"

namespace warpfit::apsp::eliminate {

inline constexpr std::uint32_t none = UINT32_MAX;

/// To eliminate a vertex is to join all its neighbours by shortcuts. Those neighbours are its boundary, and
/// the first of them to be eliminated is its parent. Each of the others is an ancestor, or is in the core.
struct Order {
  struct Step {
    std::uint32_t vertex;
    std::uint32_t parent;  ///< A later step, or `none`.
    std::uint32_t first;   ///< Of its boundary, in `boundaries`.
    std::uint32_t degree;
  };

  std::vector<Step> steps;
  std::vector<std::uint32_t> boundaries;
  std::vector<std::uint32_t> core;  ///< The vertices that are left.

  [[nodiscard]] std::span<const std::uint32_t> boundary(std::uint32_t step) const {
    return {boundaries.data() + steps[step].first, steps[step].degree};
  }
};

/// Where an ordering stands before a pass.
struct Standing {
  std::int64_t left = 0;    ///< Vertices.
  std::int64_t degree = 0;  ///< The most that the pass will accept.
  std::int64_t fill = 0;    ///< The sum of the boundaries so far.
  double gates = 0;         ///< The mean, over all vertices, of the boundary of their root.
  double spent_us = 0;      ///< Counted in steps, not by a clock, so that a graph always gets one order.
};

/// The number of vertices at which to stop. It is asked before each pass.
using CoreSize = std::function<std::int64_t(const Standing&)>;

/// The time of an ordering in which little fills in.
double least_ordering_us(const Features& graph);

/// Fewer than 2^30 vertices and arcs.
Order minimum_degree(const Graph& graph, const CoreSize& core_size);

}  // namespace warpfit::apsp::eliminate
