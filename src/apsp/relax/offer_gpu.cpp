#include <algorithm>
#include <cmath>
#include <string>

#include "apsp/relax/outlook.hpp"
#include "apsp/relax/places.hpp"
#include "apsp/relax/teams.hpp"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;

/// The kernels' registers allow no more.
constexpr int threads_per_multiprocessor = 1024;

/// An arc is more work for a strip, so fewer fill a warp.
Pace pace_of(const Features& graph, const Outlook& outlook, int threads, int width) {
  const double degree = std::max(1.0, outlook.degree());
  const double arcs_a_warp = width == 1 ? warp_size : 16;
  const auto hub_degree = static_cast<std::uint32_t>(width == 1 ? 256 : 128);
  return {.width = static_cast<std::uint32_t>(std::max(1.0, 1.5 * threads / degree)),
          .least_taken = static_cast<int>(12),
          .per_warp = static_cast<int>(std::max(1.0, arcs_a_warp / degree)),
          .peeks = degree > 6,
          .hub_degree = hub_degree,
          .has_hubs = graph.max_degree > hub_degree};
}

/// One round of one search, with a share of its keys in global memory. Routes by weight have more arcs than
/// the graph has levels, and a strip passes over the arcs more often the further apart its sources lie.
Work round_of(const Problem& problem, const Outlook& outlook, int width, double far_share) {
  const bool is_in_step = problem.graph.unit && width == 1;
  const double passes = width > 1 ? strip_passes(problem, outlook, width) : is_in_step ? 1 : 1.5;
  Work work;
  work.rounds = is_in_step ? outlook.depth + 4 : 2 * outlook.depth + 24;
  work.registers = 64;
  const double vertices = passes * outlook.vertices / work.rounds;
  const double arcs = passes * outlook.arcs / work.rounds;
  const double sectors = width > 1 ? width * bytes_of(problem.graph.type) / 32.0 : 0;
  work.instructions = (1 + 4 * sectors) * arcs + 40 * vertices;
  work.gathers = 2 * vertices + arcs / 4 + far_share * (arcs + 4 * vertices) + sectors * (arcs + vertices);
  work.chain = 8 + 2 * far_share + 4 * sectors;
  return work;
}

/// What a block holds in global memory for each vertex.
int bytes_per_vertex(const Problem& problem, int width) {
  return list_bytes(problem) + (width > 1 ? 1 + width : 1) * bytes_of(problem.graph.type);
}

BlockTeams teams_of(const Problem& problem, const Outlook& outlook, int threads, int width) {
  const Profile& profile = problem.profile;
  const std::int64_t vertices = problem.graph.vertices;
  const std::int64_t affordable = problem.budget_bytes / (vertices * bytes_per_vertex(problem, width) + 1);
  const std::int64_t resident = profile.multiprocessors * (threads_per_multiprocessor / threads);
  const std::int64_t least = width == 1 ? 1 : 0;
  const int blocks =
      static_cast<int>(std::max(least, std::min({divide_up(problem.rows, width), affordable, resident})));
  if (blocks == 0) return {};

  // The runtime keeps a kilobyte of each block's. A few keys there are not worth the cache that they take.
  constexpr int kept_bytes = 1024 + 128;
  const std::int64_t room = profile.shared_bytes_per_block / divide_up(blocks, profile.multiprocessors) -
                            kept_bytes - shared_bytes_before_keys(threads);
  const std::int64_t fitting = std::clamp<std::int64_t>(room / bytes_of(problem.graph.type), 0, vertices);
  return {blocks, threads, width, static_cast<std::uint32_t>(4 * fitting < vertices ? 0 : fitting),
          outlook.vertices};
}

/// The blocks of a multiprocessor start once and not in each round, so the model is told of them as one.
Work work_of(const Problem& problem, const Outlook& outlook, const BlockTeams& teams) {
  const auto vertices = static_cast<double>(problem.graph.vertices);
  const int key_bytes = bytes_of(problem.graph.type);
  const double far_share = 1 - teams.shared_keys / vertices;
  const double far_bytes = key_bytes * (far_share + (teams.width > 1 ? teams.width : 0));
  const double columns = problem.sparse ? 8 * outlook.vertices : vertices;
  Work work = round_of(problem, outlook, teams.width, far_share);
  work.barrier = Barrier::block;
  work.blocks = std::min(teams.blocks, problem.profile.multiprocessors);
  work.warps_per_block = teams.threads / warp_size;
  work.chain *= std::max(1.0, 2 * outlook.vertices / work.rounds / teams.threads);
  work.instructions = teams.blocks * (work.instructions + 200 + 60 * work.warps_per_block +
                                      teams.width * columns / 2 / work.rounds);
  work.gathers *= teams.blocks;
  work.bytes =
      teams.blocks * columns * (teams.width * bytes_of(problem.block_type) + 2 * far_bytes) / work.rounds;
  // Only the neighbourhood of a search's front is in use at one time.
  work.gathered_bytes = arc_bytes(problem.graph) +
                        teams.blocks * outlook.vertices * far_bytes * std::min(1.0, 100 / outlook.depth);
  work.rounds *= static_cast<double>(divide_up(problem.rows, teams.blocks * teams.width));
  return work;
}

void offer_blocks(const Problem& problem, const Outlook& outlook, int threads, int width,
                  Candidates& candidates) {
  const BlockTeams teams = teams_of(problem, outlook, threads, width);
  if (teams.blocks == 0) return;
  const double bytes = 1.0 * teams.blocks * problem.graph.vertices * bytes_per_vertex(problem, width);
  const std::string lanes = width > 1 ? "lanes=" + std::to_string(width) + " " : "";
  candidates.push_back({"relax " + lanes + "threads=" + std::to_string(threads),
                        work_of(problem, outlook, teams),
                        listing_us(problem) + (width > 1 ? ranking_us(problem.graph) : 0) +
                            streaming_us(problem.profile, 3 * bytes, 1),
                        [&problem, teams, pace = pace_of(problem.graph, outlook, threads, width)] {
                          return build_relax(problem, pace, teams);
                        },
                        bytes - 1.0 * teams.blocks * teams.shared_keys * bytes_of(problem.graph.type)});
}

void offer_wide(const Problem& problem, const Outlook& outlook, Team team, Candidates& candidates) {
  const Pace pace = pace_of(problem.graph, outlook, team.blocks * team.threads, 1);
  Work work = round_of(problem, outlook, 1, 1);
  work.barrier = team.barrier;
  work.blocks = team.blocks;
  work.warps_per_block = team.threads / warp_size;
  work.chain += pace.has_hubs ? 20 : 0;
  work.gathered_bytes = arc_bytes(problem.graph);
  work.bytes = 3.0 * problem.graph.vertices * bytes_of(problem.block_type) / work.rounds;
  work.rounds *= static_cast<double>(problem.rows);
  candidates.push_back({"relax " + team.name(), work, listing_us(problem),
                        [&problem, team, pace] { return build_relax(problem, pace, team); },
                        1.0 * problem.graph.vertices * bytes_per_vertex(problem, 1)});
}

}  // namespace

void offer_relax(const Problem& problem, Candidates& candidates) {
  const Outlook outlook = outlook_of(problem);
  for (const int threads : {32, 128, 256, 512, 1024}) offer_blocks(problem, outlook, threads, 1, candidates);
  for (const Team team : teams_of(problem.profile, wide_threads, 0, problem.profile.multiprocessors)) {
    if (team.barrier == Barrier::grid || team.barrier == Barrier::cluster)
      offer_wide(problem, outlook, team, candidates);
  }
  if (problem.graph.type == ElementType::i64 || problem.sparse || problem.rows > INT32_MAX) return;
  offer_blocks(problem, outlook, threads_per_multiprocessor, strip_width, candidates);
}

}  // namespace warpfit::on_gpu
