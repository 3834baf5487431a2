// Johnson's potentials, by Bellman-Ford with Tarjan's subtree disassembly, which finds a negative cycle as
// soon as one closes in the tree.
//
// In floating point, a cycle of 5.1 and -5.1 can lower a potential by rounding alone. So the sums are exact,
// in 128-bit fixed point. And 0.3, -0.1 and -0.2 add up to less than zero as doubles, so each weight that is
// not whole is first raised by the most that writing it in binary can have lowered it.
#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "apsp/lists.hpp"
#include "core/interruption.hpp"

namespace warpfit::apsp {
namespace {

using Fixed = __int128;

[[noreturn]] void refuse(std::vector<std::uint32_t> cycle) {
  constexpr std::size_t most_shown = 20;
  std::ranges::rotate(cycle, std::ranges::min_element(cycle));
  std::string text = "the graph has a negative cycle: ";
  for (std::size_t i = 0; i < std::min(cycle.size(), most_shown); ++i)
    text += std::to_string(cycle[i]) + ", ";
  if (cycle.size() > most_shown) text += std::to_string(cycle.size() - most_shown) + " more, ";
  text += "and back to " + std::to_string(cycle.front());
  throw NegativeCycleError(text, std::move(cycle));
}

/// A tree under an extra root, threaded in preorder so that a subtree is a stretch of the thread.
class Tree {
 public:
  explicit Tree(std::int64_t vertices) : nodes_(vertices + 1) {
    const auto root = static_cast<std::uint32_t>(vertices);
    nodes_[root] = {root, root, root, 0};
    for (std::uint32_t vertex = 0; vertex < root; ++vertex) attach(vertex, root);
  }

  [[nodiscard]] bool holds(std::uint32_t vertex) const { return nodes_[vertex].depth != 0; }

  /// What lay below `vertex` leaves the tree: its potentials are about to fall too.
  void move_under(std::uint32_t vertex, std::uint32_t parent) {
    if (holds(vertex)) {
      std::uint32_t below = nodes_[vertex].next;
      for (; nodes_[below].depth > nodes_[vertex].depth; below = nodes_[below].next) {
        if (below == parent) refuse(route_down(vertex, parent));
        nodes_[below].depth = 0;
      }
      link(nodes_[vertex].previous, below);
    }
    attach(vertex, parent);
  }

 private:
  struct Node {
    std::uint32_t parent, previous, next, depth;
  };

  void link(std::uint32_t first, std::uint32_t second) {
    nodes_[first].next = second;
    nodes_[second].previous = first;
  }

  void attach(std::uint32_t vertex, std::uint32_t parent) {
    link(vertex, nodes_[parent].next);
    link(parent, vertex);
    nodes_[vertex].parent = parent;
    nodes_[vertex].depth = nodes_[parent].depth + 1;
  }

  [[nodiscard]] std::vector<std::uint32_t> route_down(std::uint32_t top, std::uint32_t bottom) const {
    std::vector<std::uint32_t> route{bottom};
    while (route.back() != top) route.push_back(nodes_[route.back()].parent);
    std::ranges::reverse(route);
    return route;
  }

  std::vector<Node> nodes_;
};

std::vector<Fixed> lowest_sums(const Lists& lists, const std::vector<Fixed>& weights) {
  std::vector<Fixed> sums(lists.vertices());
  std::vector<bool> queued(sums.size(), true);
  std::deque<std::uint32_t> queue(sums.size());
  std::iota(queue.begin(), queue.end(), 0);
  std::int64_t scans = 0;
  for (Tree tree(lists.vertices()); !queue.empty(); queue.pop_front()) {
    if (++scans % 4096 == 0) checkpoint("vertices scanned for negative weights", scans);
    const std::uint32_t from = queue.front();
    queued[from] = false;
    if (!tree.holds(from)) continue;
    for (std::int64_t i = lists.offsets[from]; i < lists.offsets[from + 1]; ++i) {
      const std::uint32_t to = lists.neighbours[i];
      if (sums[from] + weights[i] >= sums[to]) continue;
      sums[to] = sums[from] + weights[i];
      tree.move_under(to, from);
      if (!queued[to]) queue.push_back(to);
      queued[to] = true;
    }
  }
  return sums;
}

}  // namespace

std::vector<double> remove_negative_weights(Lists& lists, std::span<const std::uint32_t> negative_loops) {
  if (!negative_loops.empty()) refuse({negative_loops.front()});
  double deepest = 0;  // No potential is further below zero, and no heavier arc lowers one.
  for (const double weight : lists.weights) deepest -= std::min(weight, 0.0);
  if (deepest == 0) return {};
  working_type(ElementType::f64, {.greatest = deepest});  // Throws if the sum has overflowed.

  const int shift = 120 - std::ilogb(deepest);
  std::vector<Fixed> fixed(lists.weights.size());
  std::ranges::transform(lists.weights, fixed.begin(), [&](double weight) {
    const auto scaled = static_cast<Fixed>(std::ceil(std::ldexp(std::min(weight, 2 * deepest), shift)));
    return is_whole(weight) ? scaled : scaled + ((scaled < 0 ? -scaled : scaled) >> 52);
  });
  const std::vector<Fixed> sums = lowest_sums(lists, fixed);

  const auto real = [&](Fixed value) { return std::ldexp(static_cast<double>(value), -shift); };
  for (std::int64_t from = 0; from < lists.vertices(); ++from) {
    for (std::int64_t i = lists.offsets[from]; i < lists.offsets[from + 1]; ++i) {
      lists.weights[i] = std::max(0.0, lists.weights[i] + real(sums[from] - sums[lists.neighbours[i]]));
    }
  }
  std::vector<double> potentials(sums.size());
  std::ranges::transform(sums, potentials.begin(), real);
  return potentials;
}

}  // namespace warpfit::apsp
