#include "apsp/bits/hops.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/side.hpp"

namespace warpfit::apsp {
namespace {

bool weighs_the_same(const Graph& graph) {
  if (graph.unit || graph.arcs == 0) return true;
  // The mean is rounded, so it can only rule a graph out.
  if (graph.mean_weight < 0.999 * graph.max_weight || graph.matrix() != nullptr) return false;
  return with_distance_type(graph.type, [&]<class T>(T) {
    const T* const weights = static_cast<const T*>(graph.out(Memory::host).weights);
    return std::all_of(weights, weights + graph.arcs, [&](T weight) { return weight == graph.max_weight; });
  });
}

}  // namespace

std::optional<Hops> hops_of(const Problem& problem) {
  const Graph& graph = problem.graph;
  if (graph.type == ElementType::i64 || graph.vertices > INT32_MAX || problem.rows > INT32_MAX ||
      !weighs_the_same(graph)) {
    return std::nullopt;
  }
  const double weight = graph.unit ? 1 : graph.max_weight;
  // The quotient may round down across a whole number, unless it is exact.
  const double slack = weight == 1 ? 0 : 1;
  const double within = weight > 0 ? std::max(0.0, problem.limit) / weight + slack : HUGE_VAL;
  return Hops{weight, static_cast<std::uint32_t>(std::min<double>(within, graph.vertices - 1)),
              outlook_of(problem)};
}

Visits visits_of(const Problem& problem, const Hops& hops, int strip) {
  const auto vertices = static_cast<double>(problem.graph.vertices);
  const double depth = std::max<double>(2, problem.graph.depth);
  const double sources = std::min<double>(strip, problem.rows);
  // Sources from all over reach a vertex at most of the levels. Those of one ball differ by its width.
  const double scattered = std::min(0.6 * depth + 2, hops.last_level + 1.0);
  const double dimension = std::max(1.0, std::log(vertices) / std::log(depth));
  const double gathered = 6 + 1.2 * depth * std::pow(sources / problem.rows, 1 / dimension);
  const double levels = std::min(scattered, gathered);
  const double visits = std::min(levels * vertices, sources * hops.outlook.vertices);
  return {visits, visits * hops.outlook.degree(), gathered < scattered};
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
