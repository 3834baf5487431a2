// Minimum degree on a quotient graph (George and Liu, 1980), in passes under a rising limit.
//
// No shortcut is stored. An eliminated vertex stands for the clique on its boundary, and its parent absorbs
// it. The lists of the living are not touched when a neighbour goes: each keeps a lower bound on its degree,
// and is looked at only in a pass whose limit that bound meets. So a hub costs nothing until it is small.
#include "apsp/eliminate/order.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/interruption.hpp"

namespace warpfit::apsp::eliminate {
namespace {

// Fitted to roads, meshes and networks on one core of an AMD EPYC (Zen 4).
constexpr double us_per_look = 0.05;
constexpr double us_per_entry = 0.0015;

/// What a pass may add to the height of the tree. Without a limit a path would be eaten from one end.
constexpr std::int64_t height_per_pass = 16;

class Ordering {
 public:
  explicit Ordering(const Graph& graph)
      : lists_(graph.vertices),
        step_of_(graph.vertices, none),
        least_degree_(graph.vertices),
        seen_(graph.vertices),
        reach_(graph.vertices + 1) {
    const Arcs out = graph.out(Memory::host);
    if (graph.symmetric) {
      entries_.assign(out.neighbours, out.neighbours + graph.arcs);
      for (std::int64_t v = 0; v < graph.vertices; ++v) set_list(v, out.offsets[v], out.offsets[v + 1]);
    } else {
      join(out, graph.in(Memory::host));
    }
    order_.core.resize(graph.vertices);
    std::iota(order_.core.begin(), order_.core.end(), 0);
    order_.steps.reserve(graph.vertices);
    order_.boundaries.reserve(2 * graph.arcs);
    cliques_.reserve(graph.vertices);
  }

  Order run(const CoreSize& core_size) && {
    Standing standing{.left = std::ssize(order_.core), .degree = 2};
    std::int64_t height = 0;
    for (std::int64_t core = core_size(standing); standing.left > core; core = core_size(standing)) {
      checkpoint("vertices ordered", std::ssize(order_.steps), std::ssize(lists_));
      height += std::max(height_per_pass, standing.degree);
      if (!pass(standing.degree, height, standing.left - core)) break;
      standing = after(standing);
      // No pass follows one that was cut short, so the core's size alone says which order this is.
      if (standing.left == core) break;
    }
    return std::move(order_);
  }

 private:
  struct List {
    std::uint32_t first;
    std::uint32_t size;
  };

  /// One for each step.
  struct Clique {
    std::uint32_t absorber;  ///< Itself, or some later step on the way to the one that holds it now.
    std::uint32_t height;
    std::uint32_t seen;
    std::uint32_t vertices;  ///< In its subtree.
  };

  /// What a vertex's list comes to. Its cliques come first in the list, and its neighbours are in `reach_`.
  struct Look {
    std::uint32_t degree = 0;
    std::uint32_t cliques = 0;
    std::uint32_t height = 0;
  };

  void set_list(std::int64_t vertex, std::int64_t first, std::int64_t end) {
    lists_[vertex] = {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end - first)};
    least_degree_[vertex] = static_cast<std::int32_t>(end - first);
  }

  void join(const Arcs& out, const Arcs& in) {
    entries_.resize(2 * out.offsets[lists_.size()]);
    auto end = entries_.begin();
    for (std::size_t v = 0; v < lists_.size(); ++v) {
      const auto first = end;
      end = std::set_union(out.neighbours + out.offsets[v], out.neighbours + out.offsets[v + 1],
                           in.neighbours + in.offsets[v], in.neighbours + in.offsets[v + 1], first);
      set_list(v, first - entries_.begin(), end - entries_.begin());
    }
  }

  /// The limit rises by a quarter once a pass takes under an eighth. Finer steps cost time and save no fill.
  [[nodiscard]] Standing after(const Standing& before) const {
    const std::int64_t gone = before.left - std::ssize(order_.core);
    return {.left = std::ssize(order_.core),
            .degree = before.degree + (8 * gone < before.left ? 1 + before.degree / 4 : 0),
            .fill = std::ssize(order_.boundaries),
            .gates = 1.0 * gates_ / lists_.size(),
            .spent_us = us_per_look * looks_ + us_per_entry * entries_read_};
  }

  /// Returns false if the counters are about to overflow.
  bool pass(std::int64_t degree, std::int64_t height, std::int64_t most) {
    std::vector<std::uint32_t>& left = order_.core;
    if (looks_ + left.size() >= none) return false;
    most = std::min(most, (std::int64_t{INT32_MAX} - std::ssize(order_.boundaries)) / degree);
    if (most == 0) return false;
    std::size_t kept = 0;
    for (const std::uint32_t vertex : left) {
      if (least_degree_[vertex] <= degree && most > 0) {
        const Look found = look_at(vertex);
        if (found.degree <= degree && found.height < height) {
          eliminate(vertex, found);
          --most;
          continue;
        }
        least_degree_[vertex] = static_cast<std::int32_t>(found.degree);
      }
      left[kept++] = vertex;
    }
    left.resize(kept);
    return true;
  }

  std::uint32_t holder_of(std::uint32_t step) {
    while (cliques_[step].absorber != step) {
      step = cliques_[step].absorber = cliques_[cliques_[step].absorber].absorber;
    }
    return step;
  }

  /// Also shortens the list, by the cliques that it repeats and the neighbours that they cover.
  Look look_at(std::uint32_t vertex) {
    const std::uint32_t stamp = ++looks_;
    std::uint32_t* const list = entries_.data() + lists_[vertex].first;
    std::uint32_t* const seen = seen_.data();
    std::uint32_t* const reach = reach_.data();
    const std::uint32_t size = lists_[vertex].size;
    seen[vertex] = stamp;
    Look found;
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < size; ++i) {
      const std::uint32_t entry = list[i];
      if (step_of_[entry] == none) {
        list[kept++] = entry;
        continue;
      }
      const std::uint32_t step = holder_of(step_of_[entry]);
      if (std::exchange(cliques_[step].seen, stamp) == stamp) continue;
      list[kept++] = list[found.cliques];
      list[found.cliques++] = order_.steps[step].vertex;
      found.height = std::max(found.height, cliques_[step].height);
      for (const std::uint32_t member : order_.boundary(step)) {
        reach[found.degree] = member;
        found.degree += std::exchange(seen[member], stamp) != stamp;
      }
      entries_read_ += order_.steps[step].degree;
    }
    std::uint32_t end = found.cliques;
    for (std::uint32_t i = found.cliques; i < kept; ++i) {
      const std::uint32_t neighbour = list[i];
      const bool uncovered = seen[neighbour] != stamp;
      list[end] = reach[found.degree] = neighbour;
      end += uncovered;
      found.degree += uncovered;
    }
    lists_[vertex].size = end;
    entries_read_ += size;
    return found;
  }

  void eliminate(std::uint32_t vertex, const Look& found) {
    const auto step = static_cast<std::uint32_t>(order_.steps.size());
    std::uint32_t vertices = 1;
    for (std::uint32_t i = 0; i < found.cliques; ++i) {
      const std::uint32_t child = step_of_[entries_[lists_[vertex].first + i]];
      order_.steps[child].parent = cliques_[child].absorber = step;
      vertices += cliques_[child].vertices;
      gates_ -= std::int64_t{cliques_[child].vertices} * order_.steps[child].degree;
    }
    gates_ += std::int64_t{vertices} * found.degree;
    step_of_[vertex] = step;
    cliques_.push_back({step, found.height + 1, 0, vertices});
    order_.steps.push_back(
        {vertex, none, static_cast<std::uint32_t>(order_.boundaries.size()), found.degree});
    for (const std::uint32_t member : std::span(reach_.data(), found.degree)) {
      order_.boundaries.push_back(member);
      least_degree_[member] = std::max(least_degree_[member], static_cast<std::int32_t>(found.degree)) - 1;
    }
    entries_read_ += found.degree;
  }

  std::vector<List> lists_;
  std::vector<std::uint32_t>
      entries_;  ///< Vertices: living neighbours, and eliminated ones for their cliques.
  std::vector<std::uint32_t> step_of_;
  std::vector<std::int32_t> least_degree_;
  std::vector<std::uint32_t> seen_;
  std::vector<std::uint32_t> reach_;
  std::vector<Clique> cliques_;
  Order order_;
  std::uint32_t looks_ = 0;
  std::int64_t entries_read_ = 0;
  std::int64_t gates_ = 0;
};

}  // namespace

double least_ordering_us(const Features& graph) { return 0.05 * graph.vertices + 0.02 * graph.arcs; }

Order minimum_degree(const Graph& graph, const CoreSize& core_size) { return Ordering(graph).run(core_size); }

}  // namespace warpfit::apsp::eliminate
