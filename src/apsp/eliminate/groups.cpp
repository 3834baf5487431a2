#include "apsp/eliminate/groups.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "core/arithmetic.hpp"

namespace warpfit::apsp::eliminate {
namespace {

/// A larger group spends sums on shortcuts that do not exist, and saves loads and levels. These are what a
/// boundary's row and a group cost, in sums.
constexpr std::int64_t row_cost = 6;
constexpr std::int64_t group_cost = 32;

std::int64_t cost(std::int64_t members, std::int64_t degree) {
  return (round_up(members, slice_rows) + row_cost) * degree + group_cost;
}

/// The parent's group is still growing, so the empty rows of a slice are not counted.
bool joins_parent(std::int64_t members, std::int64_t degree, std::int64_t parent_members,
                  std::int64_t parent_degree) {
  return members + parent_members <= most_members &&
         members * (parent_degree - degree) <= row_cost * degree + group_cost;
}

class Gathering {
 public:
  explicit Gathering(const Order& order)
      : order_(order),
        members_(order.steps.size(), 1),
        has_child_(order.steps.size()),
        group_of_step_(order.steps.size(), none) {
    result_.group_of.assign(order.steps.size() + order.core.size(), none);
    result_.core = std::ssize(order.core);
  }

  Groups run() && {
    join_parents();
    pack_leaves();
    for (const std::uint32_t top : tops_) open_group(top);
    for (std::size_t step = order_.steps.size(); step-- > 0;) {
      std::uint32_t& group = group_of_step_[step];
      if (group == none) group = group_of_step_[order_.steps[step].parent];
      result_.group_of[order_.steps[step].vertex] = group;
    }
    for (Groups::Group& group : result_.groups) {
      if (group.parent != none) group.parent = group_of_step_[group.parent];
    }
    return std::move(result_);
  }

 private:
  /// A parent asks its latest child first. That is as a rule the tallest, whose joining saves a level.
  void join_parents() {
    std::vector<std::uint32_t> latest_child(order_.steps.size(), none);
    std::vector<std::uint32_t> earlier_sibling(order_.steps.size());
    for (std::uint32_t step = 0; step < order_.steps.size(); ++step) {
      for (std::uint32_t child = latest_child[step]; child != none; child = earlier_sibling[child]) {
        if (joins_parent(members_[child], order_.steps[child].degree, members_[step],
                         order_.steps[step].degree)) {
          members_[step] += members_[child];
          has_child_[step] |= has_child_[child];
        } else {
          has_child_[step] = 1;
          head_group(child);
        }
      }
      if (const std::uint32_t parent = order_.steps[step].parent; parent != none) {
        earlier_sibling[step] = std::exchange(latest_child[parent], step);
      } else {
        head_group(step);
      }
    }
  }

  void head_group(std::uint32_t step) {
    if (has_child_[step] != 0 || members_[step] >= slice_rows) {
      tops_.push_back(step);
    } else {
      leaves_.emplace_back(sibling_key(step), step);
    }
  }

  /// Brings together the children of one vertex, and among them those that share a neighbour.
  [[nodiscard]] std::uint64_t sibling_key(std::uint32_t step) const {
    const auto boundary = order_.boundary(step);
    return std::uint64_t{order_.steps[step].parent} << 32 |
           (boundary.empty() ? 0 : std::ranges::min(boundary));
  }

  /// Siblings that are too small to fill a slice, such as the points of a star, share a group.
  void pack_leaves() {
    if (leaves_.empty()) return;
    std::ranges::sort(leaves_);
    std::vector<std::uint32_t> last_group(result_.group_of.size(), none);
    for (const auto& [key, step] : leaves_) {
      const auto last = static_cast<std::uint32_t>(result_.groups.size() - 1);
      const auto boundary = order_.boundary(step);
      const auto is_new = [&](std::uint32_t vertex) { return last_group[vertex] != last; };
      if (last != none && joins_siblings(step, std::ranges::count_if(boundary, is_new))) {
        Groups::Group& group = result_.groups.back();
        std::ranges::copy_if(boundary, std::back_inserter(result_.boundaries), is_new);
        group.members += members_[step];
        group.degree = static_cast<std::uint32_t>(result_.boundaries.size() - group.first);
        group_of_step_[step] = last;
      } else {
        open_group(step);
      }
      for (const std::uint32_t vertex : boundary) last_group[vertex] = group_of_step_[step];
    }
  }

  [[nodiscard]] bool joins_siblings(std::uint32_t step, std::int64_t new_neighbours) const {
    const Groups::Group& group = result_.groups.back();
    const std::int64_t both = group.members + members_[step];
    return group.parent == order_.steps[step].parent && both <= most_members &&
           cost(both, group.degree + new_neighbours) <=
               cost(group.members, group.degree) + cost(members_[step], order_.steps[step].degree);
  }

  /// Its parent is a step, until all have their groups.
  void open_group(std::uint32_t step) {
    const auto boundary = order_.boundary(step);
    group_of_step_[step] = static_cast<std::uint32_t>(result_.groups.size());
    result_.groups.push_back({order_.steps[step].parent, members_[step],
                              static_cast<std::uint32_t>(result_.boundaries.size()),
                              order_.steps[step].degree});
    result_.boundaries.insert(result_.boundaries.end(), boundary.begin(), boundary.end());
  }

  const Order& order_;
  std::vector<std::uint8_t> members_;    ///< Of the group that each step heads so far.
  std::vector<std::uint8_t> has_child_;  ///< Outside that group.
  std::vector<std::uint32_t> group_of_step_;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> leaves_;
  std::vector<std::uint32_t> tops_;
  Groups result_;
};

}  // namespace

Groups gather(const Order& order) { return Gathering(order).run(); }

}  // namespace warpfit::apsp::eliminate
