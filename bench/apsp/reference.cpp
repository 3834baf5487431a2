#include "apsp/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <queue>

#include "inputs/random.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bench {
namespace {

template <class T>
std::vector<double> search_matrix(const T* weights, std::int64_t vertices, std::int64_t source) {
  std::vector<double> distances(vertices, HUGE_VAL);
  std::vector<double> closed(vertices, 0);  // Infinity once a vertex is settled.
  distances[source] = 0;
  for (std::int64_t u = source; u >= 0;) {
    const T* const row = weights + u * vertices;
    const double base = distances[u];
    closed[u] = HUGE_VAL;
    u = -1;
    double least = HUGE_VAL;
    for (std::int64_t v = 0; v < vertices; ++v) {
      distances[v] = std::min(distances[v], base + row[v]);
      if (distances[v] + closed[v] < least) least = distances[u = v];
    }
  }
  return distances;
}

}  // namespace

Reference::Reference(const Case& graph, int samples) : graph_(graph) {
  if (!graph.is_dense()) list_arcs();
  for (int i = 0; i < samples; ++i) rows_[i < 2 ? i * (graph.rows() - 1) : random_bits(~i) % graph.rows()];
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    auto& [row, distances] = *std::next(rows_.begin(), i);
    const std::uint32_t source = graph.source(row);
    distances = !graph.is_dense() ? search_lists(source)
                : graph.is_integral
                    ? search_matrix(graph.matrix.as<std::int32_t>().data, graph.vertices, source)
                    : search_matrix(graph.matrix.as<float>().data, graph.vertices, source);
  }
}

void Reference::list_arcs() {
  arcs_.resize(graph_.vertices);
  for (std::size_t i = 0; i < graph_.from.size(); ++i) {
    const double weight = graph_.weights.empty() ? 1 : graph_.weights[i];
    if (weight < 0) throw InputError("the benchmark's reference takes no negative weights");
    if (graph_.from[i] == graph_.to[i]) continue;
    arcs_[graph_.from[i]].push_back({graph_.to[i], weight});
    if (graph_.direction == Direction::undirected) arcs_[graph_.to[i]].push_back({graph_.from[i], weight});
  }
  for (std::vector<Arc>& arcs : arcs_) {
    std::sort(arcs.begin(), arcs.end());
    arcs.erase(std::ranges::unique(arcs, {}, &Arc::to).begin(), arcs.end());
  }
}

std::vector<double> Reference::search_lists(std::uint32_t source) const {
  std::vector<double> distances(graph_.vertices, HUGE_VAL);
  std::priority_queue<std::pair<double, std::uint32_t>> nearest;
  distances[source] = 0;
  for (nearest.emplace(0, source); !nearest.empty();) {
    const auto [negated, vertex] = nearest.top();
    nearest.pop();
    if (-negated > distances[vertex]) continue;
    for (const auto [to, weight] : arcs_[vertex]) {
      if (weight - negated < distances[to]) nearest.emplace(-(distances[to] = weight - negated), to);
    }
  }
  return distances;
}

std::string Reference::first_error(const SampledRows& found, ElementType type) const {
  // Whole numbers must be exact. Others may round at each of a few hundred additions.
  const double tolerance = type == ElementType::f32 ? 2e-5 : graph_.is_integral ? 0 : 1e-13;
  for (const auto& [row, expected] : rows_) {
    if (!found.contains(row)) return fmt::format("row {} is missing", row);
    for (std::size_t column = 0; column < expected.size(); ++column) {
      const double right = expected[column];
      const double got = found.at(row)[column];
      const bool may_be_out = right * (1 + tolerance) > graph_.limit || std::isinf(right);
      const bool is_near = std::isfinite(right) && std::abs(got - right) <= tolerance * right;
      if (got == HUGE_VAL ? may_be_out : is_near && got <= graph_.limit) continue;
      return fmt::format("row {}, column {} is {}, and the distance is {}", row, column, got, right);
    }
  }
  return "";
}

void Reference::save(const std::string& path) const {
  if (graph_.is_dense()) throw InputError("only graphs of edges can be saved");
  std::ofstream file(path, std::ios::binary);
  const auto put = [&](auto value) { file.write(reinterpret_cast<const char*>(&value), sizeof value); };
  const auto each_arc = [&](auto member) {
    for (const std::vector<Arc>& arcs : arcs_) {
      for (const Arc& arc : arcs) put(arc.*member);
    }
  };
  std::vector<std::int64_t> offsets{0};
  for (const std::vector<Arc>& arcs : arcs_) offsets.push_back(offsets.back() + std::ssize(arcs));
  for (const std::int64_t count : {graph_.vertices, offsets.back(), graph_.rows()}) put(count);
  put(graph_.limit);
  std::ranges::for_each(offsets, put);
  each_arc(&Arc::weight);
  each_arc(&Arc::to);
  for (std::int64_t row = 0; row < graph_.rows(); ++row) put(graph_.source(row));
  std::ranges::for_each(rows_.at(0), put);
  if (!file.flush()) throw InputError("cannot write " + path);
}

}  // namespace warpfit::bench
