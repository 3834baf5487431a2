#include "bfs/graphs.hpp"

#include <stdexcept>
#include <tuple>

#include "files.hpp"
#include "inputs/random.hpp"

namespace warpfit::bench {
namespace {

template <class Ends>
SearchInput generate(std::int64_t vertices, std::int64_t edges, Ends ends) {
  SearchInput graph{vertices, io::Storage<std::uint32_t>(edges), io::Storage<std::uint32_t>(edges)};
#pragma omp parallel for
  for (std::int64_t edge = 0; edge < edges; ++edge) std::tie(graph.from[edge], graph.to[edge]) = ends(edge);
  graph.source = graph.from[0];
  return graph;
}

SearchInput generate(const std::string& kind, int scale) {
  constexpr int edge_factor = 16;
  if (scale < 2 || scale > 30) throw std::runtime_error("a scale is from 2 to 30");
  const std::int64_t size = std::int64_t{1} << scale;
  if (kind == "kronecker")
    return generate(size, edge_factor * size, [=](std::int64_t edge) { return kronecker_edge(edge, scale); });
  if (kind == "uniform") {
    return generate(size, edge_factor * size, [=](std::int64_t edge) {
      return std::pair(random_bits(2 * edge) % size, random_bits(2 * edge + 1) % size);
    });
  }
  if (kind == "path")
    return generate(size, size - 1, [](std::int64_t edge) { return std::pair(edge, edge + 1); });
  if (kind == "star")
    return generate(size, size - 1, [](std::int64_t edge) { return std::pair(edge + 1, 0); });
  if (kind != "grid") throw std::runtime_error("no generator is called " + kind);
  const std::int64_t side = 1 << scale / 2;
  return generate(size, 2 * size, [=](std::int64_t edge) {
    const std::int64_t vertex = edge / 2;
    const std::int64_t step = edge % 2 == 0 ? int{vertex % side > 0} : vertex >= side ? side : 0;
    return std::pair(vertex, vertex - step);
  });
}

}  // namespace

SearchInput search_input(const std::string& name) {
  if (const auto colon = name.find(':'); colon != std::string::npos)
    return generate(name.substr(0, colon), std::stoi(name.substr(colon + 1)));
  io::Graph graph = cli::load_graph(name);
  if (graph.vertices() < 6) throw std::runtime_error(name + " has under six vertices");
  return {graph.vertices(), std::move(graph.from), std::move(graph.to), 5};
}

}  // namespace warpfit::bench
