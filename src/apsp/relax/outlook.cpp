#include "apsp/relax/outlook.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <unordered_set>

#include "core/arithmetic.hpp"

namespace warpfit::apsp {
namespace {

// More of either would make planning take longer than a small limited search.
constexpr int samples = 6;
constexpr std::size_t most_offers = 2048;

/// The vertices within `limit` of the source. Past `most_offers`, the ball is taken to go on growing as a
/// power of its radius.
template <class T>
double ball_size(const Arcs& arcs, std::uint32_t source, double limit) {
  using Offered = std::pair<double, std::uint32_t>;
  std::priority_queue<Offered, std::vector<Offered>, std::greater<>> queue;
  std::unordered_set<std::uint32_t> settled;
  std::vector<double> radii;
  queue.emplace(0, source);
  for (std::size_t offers = 0; !queue.empty() && offers < most_offers;) {
    const auto [distance, vertex] = queue.top();
    queue.pop();
    if (!settled.insert(vertex).second) continue;
    radii.push_back(distance);
    for (std::int64_t arc = arcs.offsets[vertex]; arc < arcs.offsets[vertex + 1]; ++arc, ++offers) {
      const double further = distance + static_cast<double>(static_cast<const T*>(arcs.weights)[arc]);
      if (further <= limit) queue.emplace(further, arcs.neighbours[arc]);
    }
  }
  const auto size = static_cast<double>(radii.size());
  if (queue.empty()) return size;
  const double inner = radii[radii.size() / 4];
  const double outer = queue.top().first;
  const double power = outer > inner && inner > 0 ? std::clamp(2 / std::log2(outer / inner), 1.0, 8.0) : 8;
  return outer > 0 ? size * std::pow(limit / outer, power) + static_cast<double>(queue.size()) / 2 : HUGE_VAL;
}

}  // namespace

Outlook outlook_of(const Problem& problem) {
  const Graph& graph = problem.graph;
  const Outlook whole{std::max<double>(1, graph.vertices), static_cast<double>(graph.arcs),
                      std::max<double>(1, graph.depth)};
  // Pairs may be few under any limit, if the graph is in many pieces.
  const bool may_be_local = problem.sparse || problem.limit < graph.distance_bound;
  if (!may_be_local || graph.vertices == 0 || graph.matrix() != nullptr) return whole;
  const Arcs arcs = graph.out(Memory::host);
  double vertices = 0;
  for (int sample = 1; sample <= samples; ++sample) {
    const auto source = static_cast<std::uint32_t>(hash_bits(sample, 32) % graph.vertices);
    const double ball = with_distance_type(
        graph.type, [&](auto zero) { return ball_size<decltype(zero)>(arcs, source, problem.limit); });
    vertices += std::min(whole.vertices, ball) / samples;
  }
  const double depth = std::pow(whole.depth, std::log1p(vertices) / std::log1p(whole.vertices));
  return {vertices, vertices * whole.degree(), depth};
}

}  // namespace warpfit::apsp
