// The form in which operations see a graph: validated edges, and lists of neighbours made from them, in the
// memory of the side that runs.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "core/convert.hpp"
#include "warpfit/graph.hpp"

namespace warpfit::WARPFIT_SIDE {

/// Throws InputError unless each is a vertex. `what` names one of them, as in "source".
const std::uint32_t* validated_vertices(Converter& converter, Array array, std::int64_t vertices,
                                        const std::string& what);

struct EdgesView {
  std::int64_t vertices = 0;
  std::int64_t count = 0;
  const std::uint32_t* from = nullptr;
  const std::uint32_t* to = nullptr;
  bool undirected = false;
  const bool* is_terminal = nullptr;      ///< Null if none is.
  bool keeps_loops = false;               ///< In lists of neighbours.
  const std::int64_t* offsets = nullptr;  ///< Of each vertex's edges out, if they were given so.
};

/// Points into the caller's arrays where they already have the right form, and owns the rest.
struct Edges : EdgesView {
  std::vector<Buffer> owned;
};

/// Without `needs_from`, that is left null where there are `offsets`.
Edges validated_edges(Stream stream, const GraphView& graph, bool needs_from = true);

struct Lists {
  const std::int64_t* offsets = nullptr;
  const std::uint32_t* list = nullptr;

  [[nodiscard]] constexpr std::int64_t degree(std::uint32_t vertex) const {
    return offsets[vertex + 1] - offsets[vertex];
  }
  [[nodiscard]] constexpr std::span<const std::uint32_t> of(std::uint32_t vertex) const {
    return {list + offsets[vertex], static_cast<std::size_t>(degree(vertex))};
  }
};

/// Each vertex's neighbours, ascending, with no repeats and no loops.
class Neighbours : public Lists {
 public:
  enum class Way : std::uint8_t { out, in };

  /// A terminal is in no `in` list. The lists are ready in the order of `stream`.
  Neighbours(Stream stream, const EdgesView& edges, Way way);

  /// For each place in the lists, the least of the weights of its edges, as doubles. No weight may be NaN.
  /// Only on the GPU: the CPU's `Groups` carry weights along.
  [[nodiscard]] Buffer lightest(Stream stream, const EdgesView& edges, const double* weights) const;

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] std::size_t bytes() const { return offsets_.bytes() + list_.bytes(); }

 private:
  Way way_;
  Buffer offsets_;
  Buffer list_;
  std::int64_t count_ = 0;
};

}  // namespace warpfit::WARPFIT_SIDE
