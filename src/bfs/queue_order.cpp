#include "bfs/queue_order.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "core/borrowed_lists.hpp"
#include "warpfit/error.hpp"

namespace warpfit::bfs {
namespace {

using on_cpu::Converter;
using on_cpu::Lists;

/// The queue shows which lists come next, so their loads can start this many vertices early.
constexpr std::int64_t lookahead = 8;

Lists lists_in(Converter& converter, Lists out, std::int64_t vertices) {
  const std::span<const std::uint32_t> ends(out.list, out.offsets[vertices]);
  auto* offsets = converter.allocate<std::int64_t>(vertices + 2);
  auto* list = converter.allocate<std::uint32_t>(std::ssize(ends));
  std::fill_n(offsets, vertices + 2, 0);
  for (const std::uint32_t end : ends) ++offsets[end + std::size_t{2}];
  std::partial_sum(offsets, offsets + vertices + 2, offsets);
  for (std::uint32_t start = 0; start < vertices; ++start) {
    for (const std::uint32_t end : out.of(start)) list[offsets[end + std::size_t{1}]++] = start;
  }
  return {offsets, list};
}

/// Each neighbour is written past the queue's tail, which moves on only if it is new. That takes no branch,
/// where one would be mispredicted for most new vertices.
template <std::size_t ways>
std::int64_t search(const std::array<Lists, ways>& all, std::span<std::uint32_t> order,
                    std::uint32_t* parents) {
  const std::int64_t vertices = std::ssize(order);
  std::vector<std::uint8_t> marks(vertices);
  std::uint8_t* const __restrict seen = marks.data();
  std::uint32_t* const queue = order.data();
  seen[queue[0]] = 1;
  std::int64_t tail = 1;
  for (std::int64_t head = 0; head < tail; ++head) {
    const std::uint32_t vertex = queue[head];
    const std::int64_t first = tail;
    for (const Lists lists : all) {
      __builtin_prefetch(lists.offsets + queue[std::min(head + 2 * lookahead, first - 1)]);
      __builtin_prefetch(lists.list + lists.offsets[queue[std::min(head + lookahead, first - 1)]]);
      for (const std::uint32_t neighbour : lists.of(vertex)) {
        if (tail == vertices) break;
        queue[tail] = neighbour;
        tail += 1 - std::exchange(seen[neighbour], 1);
      }
    }
    for (std::int64_t child = first; child < tail; ++child) parents[queue[child]] = vertex;
    if (tail == vertices) break;
  }
  return tail;
}

}  // namespace

std::int64_t queue_order(const GraphView& graph, std::int64_t source, std::span<std::uint32_t> order,
                         std::span<std::uint32_t> parents) {
  const auto vertices = static_cast<std::size_t>(graph.vertices);
  if (order.size() != vertices || parents.size() != vertices)
    throw InputError("the answer is not of the graph's size");
  if (source < 0 || source >= graph.vertices)
    throw InputError("the source " + std::to_string(source) + " is not a vertex");
  Converter converter{nullptr, {}};
  const Lists out = borrowed_lists(converter, graph);
  order[0] = static_cast<std::uint32_t>(source);
  if (graph.direction == Direction::directed) return search(std::array{out}, order, parents.data());
  return search(std::array{out, lists_in(converter, out, graph.vertices)}, order, parents.data());
}

}  // namespace warpfit::bfs
