#include "core/borrowed_lists.hpp"

#include <algorithm>
#include <utility>

#include "core/element.hpp"
#include "warpfit/error.hpp"

namespace warpfit::on_cpu {
namespace {

/// Both checks gather sign bits, with no branch, so that they run on vectors. A search that a limit cuts
/// short takes less time than they do.
bool are_below(const std::uint32_t* numbers, std::size_t count, std::uint32_t size) {
  std::uint32_t signs = 0;
  for (const std::uint32_t number : std::span(numbers, count)) signs |= number | (size - 1 - number);
  return signs >> 31 == 0;
}

template <class Index>
bool widen_if_rising(const Index* given, std::int64_t last, std::int64_t* offsets) {
  Index signs = 0;
  for (std::int64_t i = 0; i < last; ++i) signs |= given[i + 1] | (given[i + 1] - given[i]);
  std::copy_n(given, last + 1, offsets);
  return given[0] == 0 && signs >> (8 * sizeof(Index) - 1) == 0;
}

}  // namespace

Lists borrowed_lists(Converter& converter, const GraphView& graph) {
  const std::int64_t vertices = graph.vertices;
  const Array given = converter.local(graph.from);
  const Array ends = converter.local(graph.to);
  auto* offsets = converter.allocate<std::int64_t>(static_cast<std::int64_t>(given.size));
  const bool rises =
      graph.format == Format::csr && vertices >= 0 && std::cmp_equal(given.size, vertices + 1) &&
      is_integer(given.type) &&
      (bytes_of(given.type) == 4
           ? widen_if_rising(static_cast<const std::uint32_t*>(given.data), vertices, offsets)
           : widen_if_rising(static_cast<const std::uint64_t*>(given.data), vertices, offsets));
  if (!rises || std::cmp_not_equal(offsets[vertices], ends.size)) {
    validated_edges(converter.stream, graph);  // It names the fault.
    throw LimitError("the offsets must be an adjacency's, and under 2^31 if they have 32 bits");
  }
  const auto* list = static_cast<const std::uint32_t*>(ends.data);
  const bool suits =
      ends.type == ElementType::i32 && vertices <= INT32_MAX && are_below(list, ends.size, vertices);
  return {offsets, suits ? list : validated_vertices(converter, ends, vertices, "edge's end")};
}

}  // namespace warpfit::on_cpu
