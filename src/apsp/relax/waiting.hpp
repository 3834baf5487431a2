// The vertices that wait to be expanded, in a search on the CPU.
#pragma once

#include <algorithm>
#include <span>

#include "apsp/method.hpp"

namespace warpfit::on_cpu {

/// The vertices and arcs that a search may look at before it gives up its order. An ordinary one looks at
/// each vertex about six times, and at each arc once or twice.
inline std::int64_t patience_for(const apsp::Features& graph) { return 16 * (graph.vertices + graph.arcs); }

/// Moves about the fifth with the least keys from `waiting` to `ready`: those up to the second least of a
/// sample.
template <class Key>
std::span<const std::uint32_t> take_nearest(const Key* keys, std::uint32_t* waiting, std::size_t& count,
                                            std::uint32_t* ready) {
  constexpr std::size_t few = 4;  // So few cost less to expand early than to choose among.
  constexpr std::size_t most_samples = 9;
  Key least = ~Key{0};
  Key second = least;
  if (count > few) {
    const std::size_t stride = std::max<std::size_t>(1, count / most_samples);
    for (std::size_t i = 0; i < std::min(most_samples, count); ++i) {
      const Key key = keys[waiting[i * stride + stride / 2]];
      second = std::min(second, std::max(least, key));
      least = std::min(least, key);
    }
  }
  std::size_t taken = 0;
  std::size_t kept = 0;
  for (const std::uint32_t vertex : std::span(waiting, count)) {
    const bool is_near = keys[vertex] <= second;
    ready[taken] = waiting[kept] = vertex;
    taken += is_near;
    kept += !is_near;
  }
  count = kept;
  return {ready, taken};
}

/// For the vertices a little way down the list.
template <class T>
[[gnu::always_inline]] inline void prefetch_arcs(const apsp::Arcs& arcs,
                                                 std::span<const std::uint32_t> coming) {
  constexpr std::size_t ahead = 5;
  if (coming.size() <= 2 * ahead) return;
  __builtin_prefetch(arcs.offsets + coming[2 * ahead]);
  __builtin_prefetch(arcs.neighbours + arcs.offsets[coming[ahead]]);
  __builtin_prefetch(static_cast<const T*>(arcs.weights) + arcs.offsets[coming[ahead]]);
}

}  // namespace warpfit::on_cpu
