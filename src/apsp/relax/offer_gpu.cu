#include <algorithm>
#include <cmath>
#include <string>

#include "apsp/relax/outlook.hpp"
#include "apsp/relax/teams.cuh"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;

/// The kernels' registers allow no more.
constexpr int threads_per_multiprocessor = 1024;

Pace pace_of(const Features& graph, const Outlook& outlook, int threads) {
  const double degree = std::max(1.0, outlook.degree());
  return {.width = static_cast<std::uint32_t>(std::max(1.0, 2 * threads / degree)),
          .least_taken = static_cast<int>(8),
          .per_warp = static_cast<int>(std::max(1.0, warp_size / degree)),
          .peeks = degree > 6,
          .has_hubs = graph.max_degree > hub_degree};
}

/// One round of one search by a team. Routes by weight have more arcs than the graph has levels.
Work round_of(const Problem& problem, const Outlook& outlook, double far_share) {
  const double repeats = problem.graph.unit ? 1 : 1.6;
  Work work;
  work.rounds = problem.graph.unit ? outlook.depth + 4 : 1.5 * outlook.depth + 16;
  work.registers = 64;
  const double vertices = repeats * outlook.vertices / work.rounds;
  const double arcs = repeats * outlook.arcs / work.rounds;
  work.instructions = 3 * arcs + 25 * vertices;
  work.gathers = 3 * vertices + arcs / 4 + far_share * (arcs + 5 * vertices);
  work.chain = 4 + 2 * far_share;
  return work;
}

void offer_blocks(const Problem& problem, const Outlook& outlook, int threads, Candidates& candidates) {
  const Profile& profile = problem.profile;
  const std::int64_t vertices = problem.graph.vertices;
  const int key_bytes = bytes_of(problem.graph.type);
  const std::int64_t affordable = problem.budget_bytes / (vertices * (key_bytes + list_bytes(problem)) + 1);
  const std::int64_t resident = profile.multiprocessors * (threads_per_multiprocessor / threads);
  const int blocks =
      static_cast<int>(std::max<std::int64_t>(1, std::min({problem.rows, affordable, resident})));

  // The runtime keeps a kilobyte of each block's. A few keys there are not worth the cache that they take.
  constexpr int kept_bytes = 1024 + 128;
  const std::int64_t room = profile.shared_bytes_per_block / divide_up(blocks, profile.multiprocessors) -
                            kept_bytes - shared_bytes_before_keys(threads);
  const std::int64_t fitting = std::clamp<std::int64_t>(room / key_bytes, 0, vertices);
  const BlockTeams teams{blocks, threads, static_cast<std::uint32_t>(4 * fitting < vertices ? 0 : fitting),
                         outlook.vertices};

  const double far_share = 1 - static_cast<double>(teams.shared_keys) / static_cast<double>(vertices);
  const double columns = problem.sparse ? 8 * outlook.vertices : static_cast<double>(vertices);
  Work work = round_of(problem, outlook, far_share);
  work.barrier = Barrier::block;
  work.blocks = blocks;
  work.warps_per_block = threads / warp_size;
  work.chain *= std::max(1.0, 4 * outlook.vertices / work.rounds / threads);
  work.instructions = blocks * (work.instructions + 20 * work.warps_per_block + columns / 2 / work.rounds);
  work.gathers *= blocks;
  work.bytes = blocks * columns * (bytes_of(problem.block_type) + 2 * far_share * key_bytes) / work.rounds;
  work.gathered_bytes = arc_bytes(problem.graph) + far_share * blocks * outlook.vertices * key_bytes;
  work.rounds *= static_cast<double>(divide_up(problem.rows, blocks));
  candidates.push_back(
      {"relax threads=" + std::to_string(threads), work,
       listing_us(problem) +
           streaming_us(profile, 1.0 * blocks * vertices * (key_bytes + list_bytes(problem)), 1),
       [&problem, teams, pace = pace_of(problem.graph, outlook, threads)] {
         return build_relax(problem, pace, teams);
       }});
}

void offer_wide(const Problem& problem, const Outlook& outlook, Team team, Candidates& candidates) {
  Work work = round_of(problem, outlook, 1);
  work.barrier = team.barrier;
  work.blocks = team.blocks;
  work.warps_per_block = team.threads / warp_size;
  work.chain += 4;
  work.gathered_bytes = arc_bytes(problem.graph);
  work.bytes = 3.0 * problem.graph.vertices * bytes_of(problem.block_type) / work.rounds;
  work.rounds *= static_cast<double>(problem.rows);
  candidates.push_back({"relax " + team.name(), work, listing_us(problem),
                        [&problem, team, pace = pace_of(problem.graph, outlook, team.blocks * team.threads)] {
                          return build_relax(problem, pace, team);
                        }});
}

}  // namespace

void offer_relax(const Problem& problem, Candidates& candidates) {
  const Outlook outlook = outlook_of(problem);
  for (const int threads : {32, 128, 256, 512, 1024}) offer_blocks(problem, outlook, threads, candidates);
  for (const Team team : wide_teams(problem)) offer_wide(problem, outlook, team, candidates);
}

}  // namespace warpfit::on_gpu
