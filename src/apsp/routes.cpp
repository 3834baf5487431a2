#include "apsp/routes.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "core/side.hpp"

namespace warpfit::apsp {
namespace {

/// Stops once `goal` is settled, and returns its distance.
template <class T>
double grow_tree(Arcs out, std::uint32_t source, std::uint32_t goal, std::span<std::uint32_t> predecessors) {
  using Entry = std::pair<Wide<T>, std::uint32_t>;
  std::vector<Wide<T>> distance(predecessors.size(), unreachable<Wide<T>>);
  std::ranges::fill(predecessors, no_predecessor);
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  open.emplace(distance[source] = 0, source);
  while (!open.empty()) {
    const auto [here, from] = open.top();
    open.pop();
    if (from == goal) return static_cast<double>(here);
    if (here > distance[from]) continue;
    for (std::int64_t arc = out.offsets[from]; arc < out.offsets[from + 1]; ++arc) {
      const std::uint32_t to = out.neighbours[arc];
      const Wide<T> there = here + static_cast<const T*>(out.weights)[arc];
      if (there >= distance[to]) continue;
      predecessors[to] = from;
      open.emplace(distance[to] = there, to);
    }
  }
  return infinity<double>;
}

auto tree_grower(ElementType type) {
  return with_distance_type(type, []<class T>(T) { return &grow_tree<T>; });
}

double own_length(const Reduced& reduced, const std::vector<std::uint32_t>& route) {
  const Arcs out = reduced.graph.out(Memory::host);
  double length = 0;
  for (std::size_t i = 1; i < route.size(); ++i) {
    const std::uint32_t* first = out.neighbours + out.offsets[route[i - 1]];
    const std::uint32_t* end = out.neighbours + out.offsets[route[i - 1] + 1];
    length += reduced.own_weights[std::lower_bound(first, end, route[i]) - out.neighbours];
  }
  return length;
}

}  // namespace

Route find_route(const Reduced& reduced, std::int64_t from, std::int64_t to) {
  const auto source = std::ranges::find(reduced.sources, from,
                                        [&](std::uint32_t v) -> std::int64_t { return reduced.original(v); });
  if (source == reduced.sources.end())
    throw InputError("the route's start, " + std::to_string(from) + ", is not one of the plan's sources");
  if (to < 0 || to >= reduced.first_copy()) {
    throw InputError("the route's end, " + std::to_string(to) + ", is not a vertex: the graph has " +
                     std::to_string(reduced.first_copy()) + ", counted from 0");
  }
  const std::uint32_t goal = from == to ? *source : to;
  std::vector<std::uint32_t> predecessors(reduced.graph.vertices);
  Route route{{},
              tree_grower(reduced.graph.type)(reduced.graph.out(Memory::host), *source, goal, predecessors)};
  if (route.distance == infinity<double>) return {};
  for (std::uint32_t vertex = goal; vertex != no_predecessor; vertex = predecessors[vertex])
    route.vertices.push_back(vertex);
  std::ranges::reverse(route.vertices);
  if (!reduced.own_weights.empty()) {
    route.distance = own_length(reduced, route.vertices);
  } else if (!reduced.potentials.empty()) {
    route.distance += reduced.potentials[goal] - reduced.potentials[*source];
  }
  if (reduced.graph.type == ElementType::f32) route.distance = static_cast<float>(route.distance);
  route.vertices.front() = from;
  return route.distance <= reduced.limit ? route : Route{};
}

void search_rows(const Reduced& reduced, const Tracing& tracing, const std::uint32_t* sources,
                 std::span<const std::int64_t> rows) {
  const std::int64_t vertices = reduced.graph.vertices;
  const Arcs out = reduced.graph.out(Memory::host);
  const auto grow = tree_grower(reduced.graph.type);
  const int threads = on_cpu::threads_for(32 * std::ssize(rows) * vertices);
  const std::int64_t batch = std::min<std::int64_t>(std::ssize(rows), 4 * threads);
  std::vector<std::uint32_t> trees(batch * vertices);
  for (std::int64_t first = 0; first < std::ssize(rows); first += batch) {
    const std::int64_t count = std::min(batch, std::ssize(rows) - first);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (std::int64_t i = 0; i < count; ++i) {
      grow(out, sources[rows[first + i]], no_predecessor, std::span(trees).subspan(i * vertices, vertices));
    }
    for (std::int64_t i = 0; i < count; ++i) {
      copy_between(reduced.home, tracing.predecessors + rows[first + i] * vertices, &trees[i * vertices],
                   vertices * sizeof trees[0]);
    }
  }
}

}  // namespace warpfit::apsp
