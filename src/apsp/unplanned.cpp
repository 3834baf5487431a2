#include "apsp/unplanned.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "apsp/relax/search_cpu.hpp"
#include "apsp/relax/threads.hpp"
#include "core/borrowed_lists.hpp"
#include "core/element.hpp"

namespace warpfit::apsp {
namespace {

/// Doubles from 0 order as their bits do, so that this needs no branch. NaN and -0 fail.
bool all_within(const double* weights, std::size_t count, double most) {
  std::uint64_t signs = 0;
  for (const double weight : std::span(weights, count)) {
    const auto bits = std::bit_cast<std::uint64_t>(weight);
    signs |= bits | (std::bit_cast<std::uint64_t>(most) - bits);
  }
  return signs >> 63 == 0;
}

/// Null if they need a plan.
const double* weights_of(on_cpu::Converter& converter, const GraphView& graph) {
  const std::size_t count = graph.to.size;
  if (graph.weights.size == 0) {
    auto* ones = converter.allocate<double>(static_cast<std::int64_t>(count) + 1);
    std::fill_n(ones, count, 1);
    return ones;
  }
  if (graph.weights.size != count || is_complex(graph.weights.type)) return nullptr;
  const auto* weights = static_cast<const double*>(converter.values(graph.weights, ElementType::f64));
  return all_within(weights, count, 0x1p52 / static_cast<double>(graph.vertices)) ? weights : nullptr;
}

/// Distances fall along predecessors, which so cannot loop. Returns how many vertices in reach get none.
std::int64_t trace(const Arcs& arcs, std::span<const double> distances, std::uint32_t* predecessors) {
  const auto* weights = static_cast<const double*>(arcs.weights);
  std::vector<bool> is_traced(distances.size());
  std::int64_t untraced = 0;
  for (std::uint32_t from = 0; from < distances.size(); ++from) {
    const double here = distances[from];
    if (here == unreachable<double>) continue;
    ++untraced;
    for (std::int64_t arc = arcs.offsets[from]; arc < arcs.offsets[from + 1]; ++arc) {
      const std::uint32_t to = arcs.neighbours[arc];
      if (here + weights[arc] != distances[to] || here == distances[to] || is_traced[to]) continue;
      predecessors[to] = from;
      is_traced[to] = true;
      --untraced;
    }
  }
  return untraced;
}

std::vector<std::uint32_t> distinct(std::span<const std::uint32_t> vertices) {
  std::vector<std::uint32_t> sorted(vertices.begin(), vertices.end());
  std::ranges::sort(sorted);
  sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
  return sorted;
}

}  // namespace

bool is_better_unplanned(std::int64_t searches, std::int64_t vertices, std::int64_t edges) {
  constexpr std::int64_t few_searches = 16;
  constexpr double few_steps = 1e4;   // They take about as long as the least plan.
  constexpr double many_steps = 2e8;  // With more, a GPU may repay its start.
  const double steps = static_cast<double>(searches) * static_cast<double>(vertices + edges);
  return steps <= (searches <= few_searches ? many_steps : few_steps);
}

bool search_unplanned(const GraphView& graph, const Unplanned& job) {
  if (graph.format != Format::csr || graph.direction != Direction::directed || graph.terminals.size > 0 ||
      graph.to.memory != Memory::host || job.sources.size == 0 || !(job.limit >= 0)) {
    return false;
  }
  const std::int64_t vertices = graph.vertices;
  const std::int64_t rows = job.nearest ? 1 : static_cast<std::int64_t>(job.sources.size);
  if (std::ssize(job.distances) != rows * vertices ||
      (!job.predecessors.empty() && job.predecessors.size() != job.distances.size()))
    throw InputError("the answer is not of the job's shape");
  on_cpu::Converter converter{nullptr, {}};
  const std::span sources(validated_vertices(converter, job.sources, vertices, "source"), job.sources.size);
  const double* weights = weights_of(converter, graph);
  if (weights == nullptr) return false;
  const on_cpu::Lists lists = borrowed_lists(converter, graph);
  const Arcs arcs{lists.offsets, lists.list, weights};

  const Features size{.vertices = vertices, .arcs = lists.offsets[vertices]};
  const std::vector<std::uint32_t> all = job.nearest ? distinct(sources) : std::vector<std::uint32_t>();
  std::vector<on_cpu::Search<double>> searches;
  while (std::ssize(searches) < std::min<std::int64_t>(rows, on_cpu::threads_for(8 * rows * size.arcs)))
    searches.emplace_back(arcs, vertices, job.limit, on_cpu::patience_for(size));
  std::atomic<bool> is_traced = true;
  on_cpu::share_out(searches, rows, [&](on_cpu::Search<double>& search, std::int64_t row) {
    const std::span<const std::uint32_t> starts = job.nearest ? all : sources.subspan(row, 1);
    const std::span distances = job.distances.subspan(row * vertices, vertices);
    search.fill(starts, distances.data());
    if (!job.predecessors.empty() &&
        trace(arcs, distances, &job.predecessors[row * vertices]) > std::ssize(starts))
      is_traced = false;
  });
  return is_traced;
}

}  // namespace warpfit::apsp
