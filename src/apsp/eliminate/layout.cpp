#include "apsp/eliminate/layout.hpp"

#include <algorithm>
#include <numeric>

namespace warpfit::apsp::eliminate {
namespace {

/// The groups' places in the forest.
struct Forest {
  explicit Forest(const Groups& groups)
      : size(groups.groups.size(), 1), place(size.size()), level(size.size()), at_place(size.size()) {
    for (std::size_t g = 0; g < size.size(); ++g) {
      if (const std::uint32_t parent = groups.groups[g].parent; parent != none) size[parent] += size[g];
    }
    std::vector<std::uint32_t> next_child(size.size());
    std::uint32_t next_root = 0;
    for (std::size_t g = size.size(); g-- > 0;) {
      const std::uint32_t parent = groups.groups[g].parent;
      std::uint32_t& next = parent == none ? next_root : next_child[parent];
      place[g] = next;
      next += size[g];
      next_child[g] = place[g] + 1;
      level[g] = parent == none ? 1 : level[parent] + 1;
      at_place[place[g]] = g;
    }
  }

  std::vector<std::uint32_t> size, place, level, at_place;
};

class Builder {
 public:
  Builder(const Groups& groups, Layout& layout)
      : groups_(groups), forest_(groups), by_level_(forest_.at_place), layout_(layout) {
    std::ranges::stable_sort(by_level_, {}, [&](std::uint32_t g) { return forest_.level[g]; });
  }

  void run() {
    add_core();
    add_fronts();
    number_rows();
    list_boundaries();
    give_slots();
    find_depths();
    for (std::uint32_t level = 1; level + 1 < layout_.levels.size(); ++level) cut(level);
  }

 private:
  /// Core fronts take the first places, which lie under no other front.
  void add_core() {
    layout_.levels.emplace_back();
    for (std::uint32_t row = 0; row < layout_.core; row += slice_rows) {
      const std::uint32_t rows = std::min<std::uint32_t>(slice_rows, layout_.core - row);
      layout_.place_of_front.push_back(layout_.fronts.size());
      layout_.root_of_front.push_back(layout_.fronts.size());
      layout_.fronts.push_back(
          {.parent = none, .first_row = row, .members = rows, .boundary = row, .degree = rows});
      layout_.slices.push_back({.first_row = row, .rows = rows, .label = row, .place = 0, .places = none});
    }
    core_fronts_ = layout_.fronts.size();
  }

  void add_fronts() {
    front_of_group_.resize(by_level_.size());
    std::uint32_t row = layout_.core;
    std::uint32_t boundary = round_up(layout_.core, boundary_step);
    std::uint32_t most_depth = slice_rows;
    for (const std::uint32_t g : by_level_) {
      const Groups::Group& group = groups_.groups[g];
      const std::uint32_t index = front_of_group_[g] = layout_.fronts.size();
      if (forest_.level[g] == layout_.levels.size()) layout_.levels.push_back({.front = index});
      layout_.levels.back().most_degree = std::max(layout_.levels.back().most_degree, group.degree);
      const std::uint32_t parent = group.parent == none ? none : front_of_group_[group.parent];
      Front front{layout_.panel_entries, parent, row, group.members, boundary, group.degree};
      front.depth =
          parent == none ? front.width() : layout_.fronts[parent].depth + layout_.fronts[parent].members;
      layout_.fronts.push_back(front);
      layout_.place_of_front.push_back(core_fronts_ + forest_.place[g]);
      layout_.root_of_front.push_back(parent == none ? index : layout_.root_of_front[parent]);
      layout_.panel_entries += std::int64_t{front.members} * front.pitch();
      row += front.members;
      boundary += front.width();
      most_depth = std::max(most_depth, front.depth + front.members);
    }
    layout_.levels.push_back({.front = static_cast<std::uint32_t>(layout_.fronts.size())});
    layout_.levels[1].slice = layout_.slices.size();
    layout_.boundary_rows.resize(boundary);
    layout_.label_pitch = layout_.core_pitch + round_up(most_depth, slice_rows);
    // Kernels read whole slices and whole warps of columns, and drop what is not theirs.
    layout_.panel_entries += std::int64_t{slice_rows} * (most_depth + most_members) + warp_size;
  }

  void number_rows() {
    for (auto* table : {&layout_.row_of_vertex, &layout_.vertex_of_row, &layout_.front_of_row}) {
      table->resize(layout_.vertices);
    }
    std::vector<std::uint8_t> filled(layout_.fronts.size());
    std::uint32_t in_core = 0;
    for (std::uint32_t vertex = 0; vertex < layout_.vertices; ++vertex) {
      const std::uint32_t group = groups_.group_of[vertex];
      const std::uint32_t front = group == none ? in_core++ / slice_rows : front_of_group_[group];
      const std::uint32_t row = layout_.fronts[front].first_row + filled[front]++;
      layout_.row_of_vertex[vertex] = row;
      layout_.vertex_of_row[row] = vertex;
      layout_.front_of_row[row] = front;
    }
  }

  void list_boundaries() {
    for (std::uint32_t i = 0; i < round_up(layout_.core, boundary_step); ++i) {
      layout_.boundary_rows[i] = std::min(i, layout_.core - 1);
    }
    for (const std::uint32_t g : by_level_) {
      const Front& front = layout_.fronts[front_of_group_[g]];
      std::uint32_t* const rows = layout_.boundary_rows.data() + front.boundary;
      const std::uint32_t* const vertices = groups_.boundaries.data() + groups_.groups[g].first;
      for (std::uint32_t i = 0; i < front.degree; ++i) rows[i] = layout_.row_of_vertex[vertices[i]];
      std::sort(rows, rows + front.degree);
      for (std::uint32_t i = front.degree; i < front.width(); ++i) rows[i] = rows[i - 1];
    }
  }

  void give_slots() {
    std::vector<std::uint32_t>& slots = layout_.slot_of_row;
    slots.resize(layout_.vertices);
    for (const std::uint32_t row : layout_.boundary_rows) slots[row] = 1;
    layout_.kept = std::reduce(slots.begin(), slots.end());
    std::uint32_t next[]{layout_.kept, 0};
    for (std::uint32_t& slot : slots) slot = next[slot]++;
    layout_.boundary_slots.reserve(layout_.boundary_rows.size());
    for (const std::uint32_t row : layout_.boundary_rows) layout_.boundary_slots.push_back(slots[row]);
  }

  /// A label's ancestors start with the boundary of its root, and a tree's fronts come together.
  void find_depths() {
    layout_.boundary_depths.resize(layout_.boundary_rows.size());
    std::vector<std::uint32_t> depth_of_row(layout_.vertices);
    for (const std::uint32_t g : forest_.at_place) {
      const Front& front = layout_.fronts[front_of_group_[g]];
      for (std::uint32_t i = 0; i < front.degree; ++i) {
        std::uint32_t& depth = depth_of_row[layout_.boundary_rows[front.boundary + i]];
        if (front.parent == none) depth = i;
        layout_.boundary_depths[front.boundary + i] = depth;
      }
      std::iota(&depth_of_row[front.first_row], &depth_of_row[front.first_row] + front.members, front.depth);
    }
  }

  void cut(std::uint32_t level) {
    Level& next = layout_.levels[level + 1];
    for (std::uint32_t index = layout_.levels[level].front; index < next.front; ++index) {
      add_slices(index);
      add_updates(index);
    }
    next.slice = layout_.slices.size();
    next.update = layout_.updates.size();
  }

  void add_slices(std::uint32_t index) {
    const Front& front = layout_.fronts[index];
    for (std::uint32_t member = 0; member < front.members; member += slice_rows) {
      layout_.slices.push_back({.weights = front.panel + std::int64_t{member} * front.pitch(),
                                .pitch = front.pitch(),
                                .boundary = front.boundary,
                                .width = front.width(),
                                .first_row = front.first_row + member,
                                .rows = std::min<std::uint32_t>(slice_rows, front.members - member),
                                .label = layout_.core_pitch + front.depth + member,
                                .place = layout_.place_of_front[index],
                                .places = forest_.size[by_level_[index - core_fronts_]]});
    }
  }

  void add_updates(std::uint32_t index) {
    const Front& front = layout_.fronts[index];
    const std::uint32_t* const rows = layout_.boundary_rows.data() + front.boundary;
    for (std::uint32_t first = 0; first < front.degree;) {
      const Front& owner = layout_.fronts[layout_.front_of_row[rows[first]]];
      const std::uint32_t end_row =
          rows[first] < layout_.core ? layout_.core : owner.first_row + owner.members;
      const std::uint32_t end = std::lower_bound(rows + first, rows + front.degree, end_row) - rows;
      for (; first < end; first += layout_.updates.back().count) {
        layout_.updates.push_back({index, first, std::min<std::uint32_t>(slice_rows, end - first), end});
      }
    }
  }

  const Groups& groups_;
  Forest forest_;
  std::vector<std::uint32_t> by_level_;
  std::vector<std::uint32_t> front_of_group_;
  std::uint32_t core_fronts_ = 0;
  Layout& layout_;
};

}  // namespace

Layout::Layout(const Groups& groups)
    : vertices(groups.group_of.size()), core(groups.core), core_pitch(round_up(groups.core, strip_lanes)) {
  Builder(groups, *this).run();
}

void Lanes::assign(const Layout& layout, std::span<const std::uint32_t> vertices) {
  places.assign(round_up(std::ssize(vertices), strip_lanes), none);
  labels.resize(vertices.size());
  rows.resize(vertices.size());
  std::vector<std::uint32_t> next(layout.levels[std::min<std::size_t>(2, layout.levels.size() - 1)].front);
  for (std::size_t lane = 0; lane < vertices.size(); ++lane) {
    const std::uint32_t front = layout.front_of_row[layout.row_of_vertex[vertices[lane]]];
    places[lane] = layout.place_of_front[front];
    ++next[labels[lane] = layout.root_of_front[front]];
  }
  slices.clear();
  for (std::uint32_t root = 0, label = 0; root < next.size(); ++root) {
    const std::uint32_t end = label + next[root];
    for (next[root] = label; label < end; label += slices.back().rows) {
      slices.push_back({.weights = std::int64_t{label} * layout.label_pitch + layout.core_pitch,
                        .pitch = layout.label_pitch,
                        .boundary = layout.fronts[root].boundary,
                        .width = layout.fronts[root].width(),
                        .first_row = label,
                        .rows = std::min<std::uint32_t>(slice_rows, end - label)});
    }
  }
  for (std::size_t lane = 0; lane < vertices.size(); ++lane) {
    labels[lane] = next[labels[lane]]++;
    rows[labels[lane]] = layout.row_of_vertex[vertices[lane]];
  }
}

}  // namespace warpfit::apsp::eliminate
