#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <vector>

#include "bfs/graphs.hpp"
#include "warpfit/bfs.hpp"

namespace warpfit::bench {

// Levels that fall by one towards the parent also show that the tree has no cycle.
void validate(const SearchInput& graph, std::uint32_t source, std::span<const std::uint32_t> levels,
              std::span<const std::uint32_t> parents) {
  std::vector<std::atomic<bool>> has_tree_edge(graph.vertices);
  std::int64_t wrong_edges = 0;
#pragma omp parallel for reduction(+ : wrong_edges)
  for (std::size_t edge = 0; edge < graph.from.size(); ++edge) {
    const auto [near, far] =
        std::minmax({graph.from[edge], graph.to[edge]},
                    [&](std::uint32_t u, std::uint32_t v) { return levels[u] < levels[v]; });
    if (levels[near] == levels[far]) continue;
    if (levels[near] + 1 != levels[far]) ++wrong_edges;
    if (parents[far] == near) has_tree_edge[far].store(true, std::memory_order_relaxed);
  }
  if (wrong_edges > 0) throw std::runtime_error("an edge skips a level, or leaves the tree");
  for (std::int64_t vertex = 0; vertex < graph.vertices; ++vertex) {
    const bool is_root = vertex == source ? levels[vertex] == 0 : levels[vertex] == unreached;
    if (is_root ? parents[vertex] == unreached : vertex != source && has_tree_edge[vertex]) continue;
    throw std::runtime_error("vertex " + std::to_string(vertex) + " has no edge to its parent, one level up");
  }
}

}  // namespace warpfit::bench
