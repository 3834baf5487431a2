#include "apsp/relax/places.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/side.hpp"

namespace warpfit::apsp {

double levels_across(const Problem& problem, double sources) {
  const double depth = std::max<double>(2, problem.graph.depth);
  const double dimension = std::max(1.0, std::log(problem.graph.vertices) / std::log(depth));
  return 1.2 * depth * std::pow(sources / problem.rows, 1 / dimension);
}

/// Grows one ball after another, each from the rim that was left most lately.
std::vector<std::uint32_t> ranks_by_place(const Graph& graph, int strip) {
  constexpr std::uint32_t unranked = UINT32_MAX;
  const Arcs arcs = graph.out(Memory::host);
  std::vector<std::uint32_t> ranks(graph.vertices, unranked);
  std::vector<std::uint32_t> rims;
  std::vector<std::uint32_t> ball;
  std::uint32_t ranked = 0;
  const auto grow = [&](std::uint32_t centre) {
    const std::int64_t full = round_up(std::int64_t{ranked} + 1, strip);
    ranks[centre] = ranked++;
    ball.assign(1, centre);
    for (std::size_t i = 0; i < ball.size(); ++i) {
      for (std::int64_t arc = arcs.offsets[ball[i]]; arc < arcs.offsets[ball[i] + 1]; ++arc) {
        const std::uint32_t next = arcs.neighbours[arc];
        if (ranks[next] != unranked) continue;
        if (ranked < full) ranks[next] = ranked++;
        (ranks[next] == unranked ? rims : ball).push_back(next);
      }
    }
  };
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    for (rims.push_back(vertex); !rims.empty();) {
      const std::uint32_t centre = rims.back();
      rims.pop_back();
      if (ranks[centre] == unranked) grow(centre);
    }
  }
  return ranks;
}

double ranking_us(const Graph& graph) { return 0.02 * graph.vertices + 0.002 * graph.arcs; }

std::vector<std::uint32_t> rows_by_rank(const Block& block, const std::vector<std::uint32_t>& ranks) {
  std::vector<std::uint32_t> rows(block.count);
  std::iota(rows.begin(), rows.end(), 0);
  if (ranks.empty()) return rows;
  std::vector<std::uint32_t> keys(block.count);
  for (std::int64_t row = 0; row < block.count; ++row) keys[row] = ranks[block.host_sources[row]];
  on_cpu::sort_pairs(nullptr, keys.data(), rows.data(), block.count, bits_for(std::ssize(ranks)));
  return rows;
}

}  // namespace warpfit::apsp
