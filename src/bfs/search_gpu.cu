#include <cmath>
#include <mutex>

#include "bfs/depth.hpp"
#include "bfs/step.cuh"
#include "core/scratch.hpp"
#include "model/planner.hpp"
#include "primitives/rounds.cuh"
#include "warpfit/error.hpp"

namespace warpfit::on_gpu {
namespace bfs {
namespace {

/// Leaves room below 2^32 for the places that threads try past the end of a list.
constexpr std::int64_t most_edges = 4'200'000'000;

struct Way {
  Team team;
  bool keeps;
};

Buffer narrow_offsets(Stream stream, const Graph& graph, const Neighbours& neighbours) {
  Buffer buffer((graph.vertices + 1) * sizeof(uint32_t), Memory::device);
  uint32_t* narrow = buffer.as<uint32_t>().data;
  const std::int64_t* offsets = neighbours.offsets;
  for_each(stream, graph.vertices + 1,
           [=] __device__(std::int64_t i) { narrow[i] = static_cast<uint32_t>(offsets[i]); });
  return buffer;
}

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

Way choose_way(const Graph& graph, const BfsOptions& options, Explanation& explanation) {
  const Growth growth = sample_growth(options.stream, graph);
  const Profile profile = gpu_profile();
  const Guess guess = guess_search(graph, growth);
  std::vector<Candidate<Way>> candidates;
  for (const int threads : {512, 1024}) {
    const int shared_bytes = Step<true>::shared_bytes(threads);
    if (shared_bytes >= profile.shared_bytes_per_block) continue;
    for (const Team& team :
         Rounds<Step<true>>::teams(profile, threads, shared_bytes, profile.multiprocessors)) {
      for (const bool keeps : {true, false}) {
        // Blocks that keep their frontiers meet in their own way, so a cluster would only be a small grid.
        if (keeps && team.barrier != Barrier::grid && team.barrier != Barrier::block) continue;
        const Way way{team, keeps};
        candidates.push_back({(keeps ? "keep " : "share ") + team.name(), work_of(graph, guess, way), 0,
                              [way] { return way; }});
      }
    }
  }
  graph.describe(explanation);
  explanation.features.push_back({"dimension", growth.dimension});
  explanation.features.push_back({"likely depth", std::round(guess.depth)});
  return build_cheapest(profile, candidates, {0, options.candidate}, explanation);
}

template <bool with_parents>
Rounds<Step<with_parents>> rounds_of(Team team) {
  team.shared_bytes = Step<with_parents>::shared_bytes(team.threads);
  return Rounds<Step<with_parents>>(team);
}

class GpuSearcher final : public Searcher {
 public:
  GpuSearcher(Graph graph, Way way, Stream stream)
      : graph_(std::move(graph)),
        way_(way),
        out_offsets_(narrow_offsets(stream, graph_, graph_.out)),
        in_offsets_(&graph_.in() == &graph_.out ? Buffer() : narrow_offsets(stream, graph_, graph_.in())),
        for_levels_(rounds_of<false>(way.team)),
        for_parents_(rounds_of<true>(way.team)),
        lender_(3 * sizeof(Board) + graph_.vertices * sizeof(Entry<true>), 1, false, stream) {
    finish(stream);
  }

  void search(const BfsRequest& request) override {
    // Two threads on one stream share its scratch, so their launches must not mingle.
    const std::scoped_lock lock(mutex_);
    request.parents != nullptr ? run(for_parents_, request) : run(for_levels_, request);
  }

 private:
  [[nodiscard]] Searched searched(const BfsRequest& request) const {
    const NarrowLists out{out_offsets_.as<uint32_t>().data, graph_.out.list};
    const NarrowLists in =
        in_offsets_.bytes() > 0 ? NarrowLists{in_offsets_.as<uint32_t>().data, graph_.in().list} : out;
    return {static_cast<uint32_t>(graph_.vertices),
            out,
            in,
            graph_.likely(),
            graph_.is_terminal(),
            request.levels,
            request.parents};
  }

  template <bool with_parents>
  void run(const Rounds<Step<with_parents>>& rounds, const BfsRequest& request) {
    Sources sources{static_cast<uint32_t>(request.sources.size())};
    const bool are_few = sources.count <= std::size(sources.few);
    const Temporary<uint32_t> many(request.stream, are_few ? 0 : sources.count);
    sources.many = many.data();
    if (are_few) {
      std::ranges::copy(request.sources, sources.few);
    } else {
      copy(request.stream, many.data(), request.sources.data(), request.sources.size_bytes());
    }
    const ScratchLender::Loan loan = lender_.lend(request.stream);
    auto* boards = static_cast<Board*>(loan.data);
    const Policy policy{way_.keeps, static_cast<uint32_t>(graph_.enterable)};
    rounds.run_to_end({searched(request), static_cast<uint32_t>(graph_.out.count()), policy, sources,
                       request.depth_limit, boards, reinterpret_cast<Entry<with_parents>*>(boards + 3)},
                      request.stream);
  }

  Graph graph_;
  Way way_;
  Buffer out_offsets_;
  Buffer in_offsets_;
  Rounds<Step<false>> for_levels_;
  Rounds<Step<true>> for_parents_;
  ScratchLender lender_;
  std::mutex mutex_;
};

}  // namespace
}  // namespace bfs

std::unique_ptr<Searcher> plan_search(const GraphView& view, const BfsOptions& options,
                                      Explanation& explanation) {
  bfs::Graph graph(options.stream, validated_edges(options.stream, view));
  if (graph.out.count() > bfs::most_edges) {
    throw LimitError("the graph has " + std::to_string(graph.out.count()) +
                     " edges, each way, and a search on the GPU takes " + std::to_string(bfs::most_edges));
  }
  const bfs::Way way = bfs::choose_way(graph, options, explanation);
  return std::make_unique<bfs::GpuSearcher>(std::move(graph), way, options.stream);
}

}  // namespace warpfit::on_gpu
