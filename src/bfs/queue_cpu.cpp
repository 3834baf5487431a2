// A search for a plan that runs too few times to repay sorted lists, and lists of the edges in. One thread
// pushes from every level. A vertex's level and parent share a word, so the least offer settles both.
#include "bfs/queue_cpu.hpp"

#include <utility>

#include "core/graph.hpp"
#include "core/groups.hpp"
#include "core/storage.hpp"
#include "model/planner.hpp"

namespace warpfit::on_cpu {
namespace {

template <bool branches>
std::uint32_t* push(Lists lists, std::span<const std::uint32_t> frontier, std::uint64_t level,
                    std::uint64_t* words, std::uint32_t* next) {
  constexpr std::size_t ahead = 8;
  for (std::size_t i = 0; i < frontier.size(); ++i) {
    if (i + 2 * ahead < frontier.size()) {
      __builtin_prefetch(lists.offsets + frontier[i + 2 * ahead]);
      __builtin_prefetch(lists.of(frontier[i + ahead]).data());
    }
    const std::uint64_t offer = level << 32 | frontier[i];
    for (const std::uint32_t neighbour : lists.of(frontier[i])) {
      const std::uint64_t old = words[neighbour];
      words[neighbour] = std::min(old, offer);
      if (branches && old != UINT64_MAX) continue;
      *next = neighbour;
      next += old == UINT64_MAX ? 1 : 0;
    }
  }
  return next;
}

class QueueSearcher final : public Searcher {
 public:
  explicit QueueSearcher(const EdgesView& edges)
      : vertices_(edges.vertices),
        offsets_(vertices_ + 1),
        list_((edges.undirected ? 2 : 1) * edges.count),
        is_terminal_(edges.is_terminal, edges.is_terminal + (edges.is_terminal != nullptr ? vertices_ : 0)) {
    Groups<std::uint32_t>{vertices_, offsets_.data(), list_.data()}.fill(
        {edges.count, edges.from, edges.to, edges.undirected, edges.offsets});
  }

  void search(const BfsRequest& request) override {
    Storage<std::uint64_t> words(vertices_, UINT64_MAX);
    Storage<std::uint32_t> queue(vertices_ +
                                 1);  // A push writes one place past the last vertex that it keeps.
    for (const std::uint32_t source : request.sources) words[source] = unreached;
    const Lists lists{offsets_.data(), list_.data()};
    std::uint32_t* first = queue.data();
    std::uint32_t* end = std::ranges::copy(request.sources, first).out;
    for (std::uint64_t level = 1; first != end && level <= request.depth_limit; ++level) {
      std::uint32_t* last = end;
      if (level > 1 && !is_terminal_.empty())
        last = std::remove_if(first, end, [&](std::uint32_t vertex) { return is_terminal_[vertex]; });
      const std::span frontier(std::exchange(first, end), last);
      // Along a path a branch is predicted, and lets the next level start early.
      end = frontier.size() > 2 ? push<false>(lists, frontier, level, words.data(), end)
                                : push<true>(lists, frontier, level, words.data(), end);
    }
    std::ranges::transform(words, request.levels, [](std::uint64_t word) { return word >> 32; });
    if (request.parents != nullptr) std::ranges::copy(words, request.parents);
  }

  [[nodiscard]] std::size_t bytes() const {
    return 8 * offsets_.size() + 4 * list_.size() + is_terminal_.size();
  }

 private:
  std::int64_t vertices_;
  Storage<std::int64_t> offsets_;
  Storage<std::uint32_t> list_;
  std::vector<std::uint8_t> is_terminal_;
};

}  // namespace

std::unique_ptr<Searcher> plan_queue(const GraphView& graph, const BfsOptions& options,
                                     Explanation& explanation) {
  // The other lists cost one thread as much as so many searches. Only for a large graph do more threads
  // make up for that.
  constexpr std::int64_t searches_for_lists = 4;
  const auto threads = threads_for(static_cast<std::int64_t>(std::max(graph.from.size, graph.to.size)) / 32);
  const bool is_few = options.runs > 0 && options.runs <= searches_for_lists / threads;
  if (options.candidate.empty() ? !is_few : options.candidate != "queue") return nullptr;

  const Edges edges = validated_edges(options.stream, graph, graph.direction == Direction::undirected);
  auto searcher = std::make_unique<QueueSearcher>(edges);
  const auto vertices = static_cast<double>(edges.vertices);
  const double arcs = (edges.undirected ? 2.0 : 1.0) * static_cast<double>(edges.count);
  explanation.features = {{"vertices", vertices}, {"edges, each way", arcs}};
  explanation.layout = "lists of neighbours, as given";
  explanation.bytes = searcher->bytes();
  const Work work{.bytes = static_cast<double>(explanation.bytes),
                  .gathers = arcs,
                  .gathered_bytes = 8 * vertices,
                  .instructions = 60 * vertices + 10 * arcs};
  choose(cpu_profile(), {{.name = "queue", .bytes = work.bytes, .work = work}}, {options.runs}, explanation);
  return searcher;
}

}  // namespace warpfit::on_cpu
