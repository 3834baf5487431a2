#include <mutex>

#include "bfs/step.cuh"
#include "core/scratch.hpp"
#include "primitives/rounds.cuh"

namespace warpfit::on_gpu {
namespace bfs {
namespace {

Buffer narrow_offsets(Stream stream, const Graph& graph, const Neighbours& neighbours) {
  Buffer buffer((graph.vertices + 1) * sizeof(uint32_t), Memory::device);
  uint32_t* narrow = buffer.as<uint32_t>().data;
  const std::int64_t* offsets = neighbours.offsets;
  for_each(stream, graph.vertices + 1,
           [=] __device__(std::int64_t i) { narrow[i] = static_cast<uint32_t>(offsets[i]); });
  return buffer;
}

static_assert(Step<true>::shared_bytes(warp_size) == queue_bytes(warp_size));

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
  const bfs::Way way = bfs::choose_way(graph, gpu_profile(), options, explanation);
  return std::make_unique<bfs::GpuSearcher>(std::move(graph), way, options.stream);
}

}  // namespace warpfit::on_gpu
