// Direction-optimizing breadth-first search (Beamer, Asanović and Patterson, 2012), and the graph that it
// needs.
//
// A round either pushes, from the frontier along its edges, or pulls: each vertex that is still open looks
// for one of the frontier among those with an edge to it. Levels do not depend on the order of the work, and
// nor do parents, because each is the least that would do.
#pragma once

#include <cstdint>
#include <optional>

#include "bfs/searcher.hpp"
#include "core/graph.hpp"

namespace warpfit::WARPFIT_SIDE::bfs {

class Graph {
 public:
  Graph(Stream stream, const EdgesView& edges);

  [[nodiscard]] const Neighbours& in() const { return in_ ? *in_ : out; }

  /// Of each vertex, a neighbour on the way in that has many edges, and so is likely to be reached early.
  /// `unreached` where there is none.
  [[nodiscard]] const std::uint32_t* likely() const { return likely_.as<std::uint32_t>().data; }

  /// Null if none is.
  [[nodiscard]] const bool* is_terminal() const { return is_terminal_.as<bool>().data; }

  /// Gives the features and the layout.
  void describe(Explanation& explanation) const;

  std::int64_t vertices;
  Neighbours out;
  std::int64_t enterable = 0;   ///< The vertices with any edge in.
  std::int64_t most_edges = 0;  ///< Out of one vertex.

 private:
  std::optional<Neighbours> in_;  ///< Absent where it would equal `out`.
  Buffer likely_;
  Buffer is_terminal_;
};

}  // namespace warpfit::WARPFIT_SIDE::bfs
