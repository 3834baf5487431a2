#include "apsp/lists.hpp"

#include <algorithm>
#include <numeric>

namespace warpfit::apsp {

double Lists::weight(std::uint32_t from, std::uint32_t to) const {
  const auto first = neighbours.begin();
  return weights[std::lower_bound(first + offsets[from], first + offsets[from + 1], to) - first];
}

Lists transposed(const Lists& lists) {
  Lists result(lists.vertices(), lists.neighbours.size());
  std::ranges::fill(result.offsets, 0);
  for (const std::uint32_t neighbour : lists.neighbours) ++result.offsets[neighbour];
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  for (std::int64_t vertex = lists.vertices() - 1; vertex >= 0; --vertex) {
    lists.for_each_arc(vertex, [&](std::uint32_t neighbour, double weight) {
      const std::int64_t place = --result.offsets[neighbour];
      result.neighbours[place] = vertex;
      result.weights[place] = weight;
    });
  }
  return result;
}

// Lists ascend, so the arcs into a vertex turn up in the order of its own list.
bool is_symmetric(const Lists& lists) {
  Storage<std::int64_t> next = lists.offsets;
  for (std::int64_t vertex = 0; vertex < lists.vertices(); ++vertex) {
    for (std::int64_t i = lists.offsets[vertex]; i < lists.offsets[vertex + 1]; ++i) {
      const std::uint32_t neighbour = lists.neighbours[i];
      const std::int64_t back = next[neighbour]++;
      if (back == lists.offsets[neighbour + 1] || lists.neighbours[back] != vertex ||
          lists.weights[back] != lists.weights[i]) {
        return false;
      }
    }
  }
  return true;
}

void keep_reached(Lists& lists, std::vector<std::uint32_t>& loops, std::span<const std::uint32_t> sources) {
  std::vector<bool> reached(lists.vertices());
  std::vector<std::uint32_t> open;
  const auto reach = [&](std::uint32_t vertex, double = 0) {
    if (!reached[vertex]) open.push_back(vertex);
    reached[vertex] = true;
  };
  for (const std::uint32_t source : sources) reach(source);
  while (!open.empty()) {
    const std::uint32_t vertex = open.back();
    open.pop_back();
    lists.for_each_arc(vertex, reach);
  }
  lists.keep_arcs([&](std::int64_t from, double) { return reached[from]; });
  std::erase_if(loops, [&](std::uint32_t vertex) { return !reached[vertex]; });
}

}  // namespace warpfit::apsp
