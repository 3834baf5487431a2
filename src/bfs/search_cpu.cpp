// The search on the CPU. Parents are found from the levels, afterwards.
#include <omp.h>

#include <algorithm>
#include <bit>
#include <list>
#include <mutex>
#include <utility>

#include "bfs/graph.hpp"
#include "model/planner.hpp"

namespace warpfit::on_cpu {
namespace bfs {
namespace {

constexpr int word_bits = 64;

/// A round with less work stays on one thread, which needs no atomics and no barrier.
constexpr std::int64_t edges_worth_threads = 1 << 11;
constexpr std::int64_t work_worth_threads = 1 << 15;

bool has(const std::uint64_t* bits, std::uint32_t vertex) {
  return (bits[vertex / word_bits] >> vertex % word_bits & 1) != 0;
}

template <class F>
void each_vertex_of(std::int64_t word, std::uint64_t bits, F f) {
  for (; bits != 0; bits &= bits - 1)
    f(static_cast<std::uint32_t>(word * word_bits + std::countr_zero(bits)));
}

/// What one search at a time writes in.
struct Scratch {
  // A push writes one place past the last vertex that it keeps.
  explicit Scratch(const Graph& graph)
      : queue(graph.vertices + 1),
        enterable(divide_up(graph.vertices, word_bits)),
        reached(enterable.size()),
        reached_before(enterable.size()) {
    for (std::int64_t vertex = 0; vertex < graph.vertices; ++vertex) {
      enterable[vertex / word_bits] |= std::uint64_t{graph.likely()[vertex] != unreached}
                                       << vertex % word_bits;
    }
  }

  struct alignas(64) Found {
    std::vector<std::uint32_t> vertices;
  };

  std::vector<std::uint32_t> queue;
  std::vector<Found> found;  ///< By each thread.
  std::vector<std::uint64_t> enterable;
  std::vector<std::uint64_t> reached;
  std::vector<std::uint64_t> reached_before;
};

struct Request : BfsRequest {
  bool threaded;
};

struct Frontier {
  std::int64_t vertices = 0;
  std::int64_t edges = 0;
};

/// The frontier is the end of the queue after a push, and the newest bits of `reached` after a pull.
class Rounds {
 public:
  Rounds(const Graph& graph, const Request& request, Scratch& scratch)
      : graph_(graph),
        scratch_(scratch),
        levels_(request.levels),
        queue_(scratch.queue.data()),
        threaded_(request.threaded && omp_get_max_threads() > 1) {}

  Frontier start(std::span<const std::uint32_t> sources) {
#pragma omp parallel for if (threaded_ && graph_.vertices > 16 * work_worth_threads)
    for (std::int64_t vertex = 0; vertex < graph_.vertices; ++vertex) levels_[vertex] = unreached;
    for (const std::uint32_t source : sources) {
      levels_[source] = 0;
      queue_[end_++] = source;
    }
    return queued();
  }

  Frontier push(std::uint32_t level, Frontier frontier) {
    if (std::exchange(pulled_, false)) queue_newest();
    std::uint32_t* first = queue_ + begin_;
    std::uint32_t* last = queue_ + end_;
    if (level > 1 && graph_.is_terminal() != nullptr) {
      last = std::partition(first, last, [&](std::uint32_t vertex) { return !graph_.is_terminal()[vertex]; });
    }
    begin_ = end_;
    if (!threaded_ || frontier.edges <= edges_worth_threads) {
      push_alone({first, last}, level);
      return queued();
    }
    // On a busy machine each barrier may cost a time slice. The rest of the search then does without them.
    const double start_s = omp_get_wtime();
    const Frontier next = push_on_threads({first, last}, level);
    threaded_ = omp_get_wtime() - start_s < 1e-3 + 1e-8 * static_cast<double>(frontier.edges);
    return next;
  }

  Frontier pull(std::uint32_t level, std::int64_t work) {
    if (!std::exchange(pulled_, true)) mark_reached();
    std::swap(scratch_.reached, scratch_.reached_before);
    const std::uint64_t* before = scratch_.reached_before.data();
    const auto is_reached = [=](std::uint32_t vertex) { return has(before, vertex); };
    const std::int64_t words = std::ssize(scratch_.reached);
    std::int64_t vertices = 0;
    std::int64_t edges = 0;
#pragma omp parallel for schedule(dynamic, 64) \
    reduction(+ : vertices, edges) if (threaded_ && work > work_worth_threads)
    for (std::int64_t word = 0; word < words; ++word) {
      const std::uint64_t open = scratch_.enterable[word] & ~before[word];
      std::uint64_t found = 0;
      const auto try_each = [&](std::uint64_t bits, auto test) {
        each_vertex_of(word, bits, [&](std::uint32_t vertex) {
          found |= std::uint64_t{test(vertex)} << vertex % word_bits;
        });
      };
      try_each(open, [&](std::uint32_t vertex) { return is_reached(graph_.likely()[vertex]); });
      try_each(open & ~found,
               [&](std::uint32_t vertex) { return std::ranges::any_of(graph_.in().of(vertex), is_reached); });
      each_vertex_of(word, found, [&](std::uint32_t vertex) {
        levels_[vertex] = level;
        edges += graph_.out.degree(vertex);
        ++vertices;
      });
      scratch_.reached[word] = before[word] | found;
    }
    return {vertices, edges};
  }

 private:
  /// Also starts to fetch the lists that the next round reads.
  [[nodiscard]] std::int64_t edges_of(std::span<const std::uint32_t> vertices) const {
    std::int64_t edges = 0;
    for (const std::uint32_t vertex : vertices) {
      edges += graph_.out.degree(vertex);
      __builtin_prefetch(graph_.out.of(vertex).data());
    }
    return edges;
  }

  [[nodiscard]] Frontier queued() const {
    return {end_ - begin_, edges_of({queue_ + begin_, queue_ + end_})};
  }

  /// Whether a neighbour is new cannot be predicted, so nothing branches on it.
  void push_alone(std::span<const std::uint32_t> frontier, std::uint32_t level) {
    const std::int64_t* offsets = graph_.out.offsets;
    const std::uint32_t* list = graph_.out.list;
    std::uint32_t* levels = levels_;
    std::uint32_t* next = queue_ + end_;
    for (const std::uint32_t vertex : frontier) {
      for (const std::uint32_t neighbour : std::span(list + offsets[vertex], list + offsets[vertex + 1])) {
        const std::uint32_t old = levels[neighbour];
        levels[neighbour] = std::min(old, level);
        *next = neighbour;
        next += old == unreached ? 1 : 0;
      }
    }
    end_ = next - queue_;
  }

  /// What the threads find is queued in their order, so that each stays in the part of the graph that its
  /// cache holds. Where there are hubs, small chunks share them out instead.
  Frontier push_on_threads(std::span<const std::uint32_t> frontier, std::uint32_t level) {
    constexpr std::int64_t hub_edges = 256;
    const int threads = omp_get_max_threads();
    const std::int64_t share = std::max<std::int64_t>(1, divide_up(std::ssize(frontier), threads));
    const std::int64_t chunk =
        graph_.most_edges > hub_edges ? std::clamp<std::int64_t>(share / 64, 1, 256) : share;
    scratch_.found.resize(threads);
    std::int64_t vertices = 0;
    std::int64_t edges = 0;
#pragma omp parallel reduction(+ : vertices, edges)
    {
      const Lists out = graph_.out;
      std::uint32_t* levels = levels_;
      std::vector<std::uint32_t>& found = scratch_.found[omp_get_thread_num()].vertices;
      found.clear();
#pragma omp for schedule(static, chunk)
      for (const std::uint32_t vertex : frontier) {
        for (const std::uint32_t neighbour : out.of(vertex)) {
          std::uint32_t* own = levels + neighbour;
          if (atomic_load(own) != unreached || atomic_replace(own, unreached, level) != unreached) continue;
          found.push_back(neighbour);
          __builtin_prefetch(out.offsets + neighbour);
        }
      }
      std::uint32_t* to = queue_ + end_;
      for (int thread = 0; thread < omp_get_thread_num(); ++thread)
        to += scratch_.found[thread].vertices.size();
      std::ranges::copy(found, to);
      vertices = std::ssize(found);
      edges = edges_of(found);
    }
    end_ += vertices;
    return {vertices, edges};
  }

  /// The queue holds all that was reached since the last pull.
  void mark_reached() {
    if (!std::exchange(has_pulled_, true)) std::ranges::fill(scratch_.reached, 0);
    for (const std::uint32_t vertex : std::span(queue_, end_)) {
      scratch_.reached[vertex / word_bits] |= std::uint64_t{1} << vertex % word_bits;
    }
  }

  void queue_newest() {
    begin_ = end_ = 0;
    for (std::int64_t word = 0; word < std::ssize(scratch_.reached); ++word) {
      each_vertex_of(word, scratch_.reached[word] & ~scratch_.reached_before[word],
                     [&](std::uint32_t vertex) { queue_[end_++] = vertex; });
    }
  }

  const Graph& graph_;
  Scratch& scratch_;
  std::uint32_t* levels_;
  std::uint32_t* queue_;
  bool threaded_;
  std::int64_t begin_ = 0;
  std::int64_t end_ = 0;
  bool pulled_ = false;
  bool has_pulled_ = false;
};

/// In probes of a bit. An open vertex probes until it meets the frontier, or has no edge left.
std::int64_t pull_work(const Graph& graph, Frontier frontier, std::int64_t reached) {
  const std::int64_t open = std::max<std::int64_t>(graph.enterable - reached, 0);
  const std::int64_t probes =
      graph.in().count() / std::max<std::int64_t>({graph.enterable, frontier.edges, 1});
  return open * (1 + probes) + graph.vertices / 8;
}

/// Returns the levels in which the search grew fast. Parents up to there are found from their own side, which
/// has far fewer edges.
std::uint32_t find_levels(const Graph& graph, const Request& request, Scratch& scratch) {
  constexpr int probes_per_pushed_edge =
      4;  // A push reads and writes a level, which is far less often cached.
  Rounds rounds(graph, request, scratch);
  Frontier frontier = rounds.start(request.sources);
  std::int64_t reached = frontier.vertices;
  std::uint32_t growing = 1;
  for (std::uint32_t level = 1; frontier.edges > 0 && level <= request.depth_limit; ++level) {
    const std::int64_t work = pull_work(graph, frontier, reached);
    // The first round pushes, because a source may be a terminal, which no vertex pulls from.
    const bool pulls = level > 1 && work < probes_per_pushed_edge * frontier.edges;
    const std::int64_t edges_before = frontier.edges;
    frontier = pulls ? rounds.pull(level, work) : rounds.push(level, frontier);
    if (!pulls && frontier.edges > 4 * edges_before && growing + 1 == level) ++growing;
    reached += frontier.vertices;
  }
  return growing;
}

void find_parents(const Graph& graph, const Request& request, std::uint32_t growing) {
  const std::uint32_t* levels = request.levels;
  std::uint32_t* parents = request.parents;
#pragma omp parallel if (request.threaded && graph.vertices > work_worth_threads)
  {
#pragma omp for schedule(dynamic, 1024)
    for (std::int64_t vertex = 0; vertex < graph.vertices; ++vertex) {
      const std::uint32_t level = levels[vertex];
      const auto is_parent = [&](std::uint32_t tail) { return levels[tail] == level - 1; };
      parents[vertex] = level <= growing || level == unreached
                            ? unreached
                            : *std::ranges::find_if(graph.in().of(vertex), is_parent);
    }
#pragma omp for schedule(dynamic, 1024)
    for (std::int64_t vertex = 0; vertex < graph.vertices; ++vertex) {
      const std::uint32_t level = levels[vertex];
      if (level >= growing || (level > 0 && graph.is_terminal() != nullptr && graph.is_terminal()[vertex]))
        continue;
      for (const std::uint32_t child : graph.out.of(vertex)) {
        if (levels[child] != level + 1) continue;
        for (std::uint32_t seen = 0; (seen = atomic_load(parents + child)) > vertex;) {
          atomic_replace<std::uint32_t>(parents + child, seen, vertex);
        }
      }
    }
  }
}

/// Whether large rounds take all the threads. The depth is unknown, so it prices a search as if all rounds
/// did.
bool plan_threads(const Graph& graph, const BfsOptions& options, Explanation& explanation) {
  graph.describe(explanation);
  const auto vertices = static_cast<double>(graph.vertices);
  const Profile profile = cpu_profile();
  std::vector<Candidate<bool>> candidates;
  for (const int threads : thread_counts(profile)) {
    const Work work{.blocks = static_cast<double>(threads),
                    .bytes = static_cast<double>(explanation.bytes),
                    .gathers = vertices,
                    .gathered_bytes = 4 * vertices,
                    .instructions = 60 * vertices + 4.0 * graph.out.count()};
    candidates.push_back(
        {"push-pull threads=" + std::to_string(threads), work, 0, [=] { return threads > 1; }, work.bytes});
  }
  return build_cheapest(profile, candidates, {0, options.candidate}, explanation);
}

class CpuSearcher final : public Searcher {
 public:
  CpuSearcher(const GraphView& view, const BfsOptions& options, Explanation& explanation)
      : graph_(options.stream, validated_edges(options.stream, view)),
        threaded_(plan_threads(graph_, options, explanation)) {}

  void search(const BfsRequest& given) override {
    const Request request{given, threaded_};
    std::list<Scratch> scratch = borrow();
    const std::uint32_t growing = find_levels(graph_, request, scratch.front());
    give_back(scratch);
    if (request.parents != nullptr) find_parents(graph_, request, growing);
  }

 private:
  /// Scratch is made for each search that overlaps the others, and kept for later ones.
  std::list<Scratch> borrow() {
    std::list<Scratch> one;
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) idle_.emplace_back(graph_);
    one.splice(one.end(), idle_, idle_.begin());
    return one;
  }

  void give_back(std::list<Scratch>& one) {
    const std::scoped_lock lock(mutex_);
    idle_.splice(idle_.begin(), one);
  }

  Graph graph_;
  bool threaded_;
  std::mutex mutex_;
  std::list<Scratch> idle_;
};

}  // namespace
}  // namespace bfs

std::unique_ptr<Searcher> plan_search(const GraphView& graph, const BfsOptions& options,
                                      Explanation& explanation) {
  return std::make_unique<bfs::CpuSearcher>(graph, options, explanation);
}

}  // namespace warpfit::on_cpu
