// A graph on the host while it is being reduced to a plain problem.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "apsp/weights.hpp"
#include "core/storage.hpp"

namespace warpfit::apsp {

/// As `Arcs`, but owned, and with weights that may be negative.
struct Lists {
  Storage<std::int64_t> offsets = {0};
  Storage<std::uint32_t> neighbours;
  Storage<double> weights;

  Lists() = default;

  /// Uninitialized.
  Lists(std::int64_t vertices, std::size_t arcs) : offsets(vertices + 1), neighbours(arcs), weights(arcs) {}

  [[nodiscard]] std::int64_t vertices() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] std::int64_t degree(std::int64_t vertex) const {
    return offsets[vertex + 1] - offsets[vertex];
  }

  /// Calls `f(neighbour, weight)`.
  template <class F>
  void for_each_arc(std::int64_t vertex, F f) const {
    for (std::int64_t i = offsets[vertex]; i < offsets[vertex + 1]; ++i) f(neighbours[i], weights[i]);
  }

  /// The arc must be there.
  [[nodiscard]] double weight(std::uint32_t from, std::uint32_t to) const;

  /// Drops each arc unless `keep(from, weight)`.
  template <class F>
  void keep_arcs(F keep) {
    std::int64_t kept = 0;
    for (std::int64_t vertex = 0, i = 0; vertex < vertices(); offsets[++vertex] = kept) {
      for (; i < offsets[vertex + 1]; ++i) {
        if (!keep(vertex, weights[i])) continue;
        neighbours[kept] = neighbours[i];
        weights[kept++] = weights[i];
      }
    }
    neighbours.resize(kept);
    weights.resize(kept);
  }
};

Lists transposed(const Lists& lists);

bool is_symmetric(const Lists& lists);

/// All but the type. `in` is `out` itself if the graph is symmetric. No weight may be negative.
Features measure_features(const Lists& out, const Lists& in, const Survey& weights);

/// The same without a search, and so with a loose bound, a guessed depth, and no symmetry.
Features guess_features(const Lists& out, const Survey& weights);

/// What the choice of a working type rests on.
struct Range {
  double greatest = 0;          ///< Bounds every weight and every distance.
  bool whole = true;            ///< Of every weight.
  bool given_integers = false;  ///< The caller's type for the weights.
  bool shifted = false;         ///< By potentials.
};

/// The narrowest type in which the answer comes out as it would in its own. Throws if none is wide enough.
ElementType working_type(ElementType answer, const Range& range);

/// Makes the weights non-negative, and returns the potentials p: a route from u to v has become longer by
/// p[u] - p[v]. Throws NegativeCycleError.
std::vector<double> remove_negative_weights(Lists& lists, std::span<const std::uint32_t> negative_loops);

/// Drops the arcs, and the loops, of vertices that no source reaches.
void keep_reached(Lists& lists, std::vector<std::uint32_t>& loops, std::span<const std::uint32_t> sources);

}  // namespace warpfit::apsp
