#include "apsp/relax/places.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/element.hpp"
#include "core/side.hpp"

namespace warpfit::apsp {
namespace {

double row_bytes(const Problem& problem) {
  return 1.0 * problem.graph.vertices * bytes_of(problem.block_type);
}

}  // namespace

std::int64_t batch_for_gathering(const Problem& problem, std::int64_t batch) {
  // A larger block would take longer to map than its strips save.
  const double most_bytes = problem.profile.backend == Backend::cpu ? 512e6 : 4e9;
  const double rows = std::min(most_bytes, problem.budget_bytes / 4.0) / row_bytes(problem);
  return batch * std::max<std::int64_t>(1, static_cast<std::int64_t>(rows) / batch);
}

double levels_across(const Problem& problem, double sources) {
  const double depth = std::max<double>(2, problem.graph.depth);
  const double dimension = std::max(1.0, std::log(problem.graph.vertices) / std::log(depth));
  const bool is_streamed = problem.rows * row_bytes(problem) > 2.0 * problem.budget_bytes;
  const std::int64_t together =
      std::min(problem.rows, is_streamed ? batch_for_gathering(problem, 1) : INT64_MAX);
  return 1.2 * depth * std::pow(std::min(1.0, sources / together), 1 / dimension);
}

double strip_passes(const Problem& problem, const Outlook& outlook, int width) {
  const double sources = std::min<double>(width, problem.rows);
  return std::min(sources, 1.3 + levels_across(problem, sources) / 5 + 15 / outlook.depth);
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

Buffer rows_by_rank_on_device(const Block& block, const std::vector<std::uint32_t>& ranks) {
  if (ranks.empty()) return {};
  Buffer rows(block.count * sizeof(std::uint32_t), Memory::device, block.stream);
  copy_bytes(rows.as<char>().data, rows_by_rank(block, ranks).data(), rows.bytes(), block.stream);
  return rows;
}

}  // namespace warpfit::apsp
