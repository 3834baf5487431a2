#include <algorithm>
#include <cmath>
#include <string>

#include "apsp/bits/strips.hpp"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;

/// A vertex's words fill a line. Wider strips would be active at more levels, and narrower ones list more
/// pieces.
constexpr int most_word_bits = 4;

/// A pass with more than this gains nothing by spreading its barriers further.
constexpr double enough_visits_a_level = 2e5;

Team team_for_strips(const Profile& profile, std::int64_t most_threads) {
  const std::int64_t blocks =
      std::clamp<std::int64_t>(divide_up(most_threads, Strips::block_threads), 1,
                               Strips::blocks_per_multiprocessor * profile.multiprocessors);
  return {Barrier::grid, static_cast<int>(blocks), Strips::block_threads, 0};
}

Work work_of(const Problem& problem, const Hops& hops, Strips strips, const Visits& visits, Team team) {
  const auto vertices = static_cast<double>(problem.graph.vertices);
  const auto all_strips = static_cast<double>(divide_up(problem.rows, strips.width()));
  const double digits = std::log2(hops.outlook.depth + 1) + 1;
  const double slot_bytes = strips.width() / 8.0;
  const double sectors = std::ceil(slot_bytes / 32);
  const double entries = vertices * problem.rows;
  Work work;
  work.rounds =
      std::ceil(all_strips / strips.count) * 2 * (std::min<double>(hops.outlook.depth, hops.last_level) + 4);
  work.barrier = team.barrier;
  work.blocks = team.blocks;
  work.warps_per_block = team.threads / warp_size;
  work.registers = 64;
  const double share = all_strips / work.rounds;
  work.gathers = share * sectors * (1.5 * visits.arcs + (4 + digits / 2) * visits.vertices);
  work.instructions = share * (visits.arcs + 4 * visits.vertices) * slot_bytes / 16 +
                      strips.count * vertices / 4 + entries * (digits + 4) / 16 / work.rounds;
  work.bytes =
      (entries * bytes_of(problem.block_type) + all_strips * vertices * slot_bytes * (4 + 2 * digits)) /
      work.rounds;
  work.gathered_bytes = 2 * strips.count * vertices * slot_bytes;
  work.chain = 24;
  return work;
}

}  // namespace

void offer_bits(const Problem& problem, Candidates& candidates) {
  const std::optional<Hops> hops = hops_of(problem);
  if (!hops) return;
  const Graph& graph = problem.graph;
  Strips strips{std::min<int>(most_word_bits, bits_for(divide_up(problem.rows, Strips::word_sources)))};
  while (strips.word_bits > 0 && strips.bytes(graph, *hops) > problem.budget_bytes) --strips.word_bits;
  const Visits visits = visits_of(problem, *hops, strips.width());
  const std::int64_t all_strips = divide_up(problem.rows, strips.width());
  const std::int64_t most = std::min<std::int64_t>(
      {static_cast<std::int64_t>(problem.budget_bytes / strips.bytes(graph, *hops)),
       INT32_MAX / graph.vertices, 1024,
       std::llround(enough_visits_a_level * hops->outlook.depth / visits.vertices + 0.5)});
  if (most == 0) return;
  strips.count = static_cast<int>(divide_up(all_strips, divide_up(all_strips, most)));
  strips.gathers_sources = visits.gathers_sources;
  const Team team =
      team_for_strips(problem.profile, strips.count * Strips::most_pieces(graph) << strips.word_bits);
  const double setup_us = listing_us(problem) + (strips.gathers_sources ? ranking_us(graph) : 0) +
                          streaming_us(problem.profile, static_cast<double>(strips.bytes(graph, *hops)), 1);
  candidates.push_back(
      {"bits strips=" + std::to_string(strips.count) + " width=" + std::to_string(strips.width()),
       work_of(problem, *hops, strips, visits, team), setup_us,
       [&problem, hops = *hops, strips, team] { return build_bits(problem, hops, strips, team); },
       static_cast<double>(strips.bytes(graph, *hops))});
}

}  // namespace warpfit::on_gpu
