#include "bfs/ways.hpp"

#include <cmath>

#include "bfs/depth.hpp"
#include "model/planner.hpp"
#include "warpfit/error.hpp"

namespace warpfit::WARPFIT_SIDE::bfs {
namespace {

/// Leaves room below 2^32 for the places that threads try past the end of a list.
constexpr std::int64_t most_edges = 4'200'000'000;

/// What a search is likely to meet, which is unknown until one has run.
struct Guess {
  double depth;
  double edges;  ///< That it looks at.
};

/// In a small world, pulling passes most edges by.
Guess guess_search(const Graph& graph, Growth growth) {
  const auto edges = static_cast<double>(graph.out.count());
  return {growth.depth, growth.depth < 16 ? std::min(edges, 3.0 * graph.enterable) : edges};
}

/// Of the mean level.
Work work_of(const Graph& graph, Guess guess, Way way) {
  constexpr double instructions_per_level = 60;  // Of every warp, whether it has an edge or not.
  constexpr double loads_per_push = 6;
  constexpr double loads_to_share = 12;
  constexpr double loads_behind_meeting = 3;
  const double edges = guess.edges / guess.depth;
  const double blocks = way.team.blocks;
  const int warps = way.team.threads / warp_size;
  const double pushes = std::max(1.0, edges / blocks / way.team.threads / most_at_once);
  const double sharing = !way.keeps ? loads_to_share : blocks > 1 ? -loads_behind_meeting : 0;
  return {.rounds = guess.depth,
          .barrier = way.team.barrier,
          .open_ended = true,
          .blocks = blocks,
          .warps_per_block = warps,
          .registers = 64,
          .bytes = 4 * edges + 8 * graph.vertices / guess.depth,
          .gathers = 2 * edges,
          .gathered_bytes = 8.0 * graph.vertices,
          .instructions = instructions_per_level * warps * blocks + 3 * edges,
          .chain = loads_per_push * (2 * pushes - 1) + sharing,
          // The source is unknown: a search from the edge of a graph goes deeper than one from its middle.
          .fewest_rounds = 0.85 * guess.depth,
          .most_rounds = 1.15 * guess.depth};
}

}  // namespace

Way choose_way(const Graph& graph, const Profile& profile, const BfsOptions& options,
               Explanation& explanation) {
  if (graph.out.count() > most_edges) {
    throw LimitError("the graph has " + std::to_string(graph.out.count()) +
                     " edges, each way, and a search on the GPU takes " + std::to_string(most_edges));
  }
  const Growth growth = sample_growth(options.stream, graph);
  const Guess guess = guess_search(graph, growth);
  graph.describe(explanation);
  // With narrow offsets each way, and a queue.
  explanation.bytes += (&graph.in() == &graph.out ? 16 : 20) * graph.vertices;
  const auto bytes = static_cast<double>(explanation.bytes);
  std::vector<Candidate<Way>> candidates;
  for (const int threads : {512, 1024}) {
    const int shared_bytes = queue_bytes(threads);
    if (shared_bytes >= profile.shared_bytes_per_block) continue;
    for (const Team& team : teams_of(profile, threads, shared_bytes, profile.multiprocessors)) {
      for (const bool keeps : {true, false}) {
        // Blocks that keep their frontiers meet in their own way, so a cluster would only be a small grid.
        if (keeps && team.barrier != Barrier::grid && team.barrier != Barrier::block) continue;
        const Way way{team, keeps};
        candidates.push_back({(keeps ? "keep " : "share ") + team.name(), work_of(graph, guess, way), 0,
                              [way] { return way; }, bytes});
      }
    }
  }
  explanation.features.push_back({"dimension", growth.dimension});
  explanation.features.push_back({"likely depth", std::round(guess.depth)});
  return build_cheapest(profile, candidates, {0, options.candidate}, explanation);
}

}  // namespace warpfit::WARPFIT_SIDE::bfs
