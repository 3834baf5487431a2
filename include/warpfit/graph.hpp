// Views of a graph in the caller's arrays. Vertices are numbered from 0.
#pragma once

#include <cstdint>

#include "warpfit/array.hpp"
#include "warpfit/matrix.hpp"

namespace warpfit {

enum class Direction : std::uint8_t { directed, undirected };

/// Parallel edges and loops are allowed. An undirected edge need be given only one way round.
struct GraphView {
  Format format;  ///< As an adjacency matrix, whose entry (u, v) is the edge from u to v.
  std::int64_t vertices;
  Array from;  ///< Offsets for `adjacency`.
  Array to;
  Direction direction;
  Array terminals = {};  ///< Vertices that may start or end a route, but that no route passes through.

  /// One for each edge, or none if each weighs 1. Of parallel edges the lightest counts. Zero is a weight
  /// like any other, and infinity is no edge. A breadth-first search ignores them.
  Array weights = {};

  bool dense = false;  ///< See `weight_matrix`.

  [[nodiscard]] GraphView weighted(Array each) const {
    GraphView graph = *this;
    graph.weights = each;
    return graph;
  }
};

/// Edge i goes from `from[i]` to `to[i]`.
inline GraphView edge_list(std::int64_t vertices, Array from, Array to,
                           Direction direction = Direction::directed) {
  return {Format::coo, vertices, from, to, direction};
}

/// The edges from u go to `neighbours[offsets[u]]` and on, up to those of u + 1.
inline GraphView adjacency(std::int64_t vertices, Array offsets, Array neighbours,
                           Direction direction = Direction::directed) {
  return {Format::csr, vertices, offsets, neighbours, direction};
}

/// For shortest paths: the edge from u to v weighs `weights[u * vertices + v]`. Infinity, or an integer
/// type's largest value, is no edge.
inline GraphView weight_matrix(std::int64_t vertices, Array weights,
                               Direction direction = Direction::directed) {
  return {Format::coo, vertices, {}, {}, direction, {}, weights, true};
}

}  // namespace warpfit
