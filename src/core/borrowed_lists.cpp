#include "core/borrowed_lists.hpp"

#include <algorithm>
#include <iterator>

#include "warpfit/error.hpp"

namespace warpfit::on_cpu {

Lists borrowed_lists(Converter& converter, const GraphView& graph) {
  if (graph.format != Format::csr) throw InputError("the graph must be an adjacency");
  Edges edges = validated_edges(converter.stream, graph, false);
  std::ranges::move(edges.owned, std::back_inserter(converter.owned));
  return {edges.offsets, edges.to};
}

}  // namespace warpfit::on_cpu
