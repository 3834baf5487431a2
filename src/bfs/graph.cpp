#include "bfs/graph.hpp"

namespace warpfit::WARPFIT_SIDE::bfs {
namespace {

/// The best of a sample this large is as good, and one thread can read it.
constexpr std::int64_t sampled_neighbours = 64;

struct Census {
  std::uint64_t enterable;
  std::uint64_t most_edges;
};

WARPFIT_KERNEL std::uint32_t likeliest(Lists in, Lists out, std::uint32_t vertex) {
  const std::int64_t stride = divide_up(in.degree(vertex), sampled_neighbours);
  std::uint32_t best = unreached;
  std::int64_t most = 0;
  for (std::int64_t i = in.offsets[vertex]; i < in.offsets[vertex + 1]; i += stride) {
    if (const std::int64_t edges = out.degree(in.list[i]); edges > most) {
      most = edges;
      best = in.list[i];
    }
  }
  return best;
}

Census find_likely(Stream stream, std::int64_t vertices, Lists in, Lists out, std::uint32_t* likely) {
  for_each(stream, vertices,
           [=] WARPFIT_KERNEL(std::int64_t vertex) { likely[vertex] = likeliest(in, out, vertex); });
  const Temporary<Census> totals(stream, 1);
  Census* total = totals.data();
  fill(stream, total, 0, sizeof *total);
  for_each_chunk(stream, vertices, [=] WARPFIT_KERNEL(std::int64_t begin, std::int64_t end) {
    Census part{};
    for (std::int64_t vertex = begin; vertex < end; ++vertex) {
      part.enterable += likely[vertex] != unreached ? 1 : 0;
      part.most_edges = std::max<std::uint64_t>(part.most_edges, out.degree(vertex));
    }
    atomic_add(&total->enterable, part.enterable);
    atomic_max(&total->most_edges, part.most_edges);
  });
  return read(stream, total);
}

}  // namespace

Graph::Graph(Stream stream, const EdgesView& edges)
    : vertices(edges.vertices),
      out(stream, edges, Neighbours::Way::out),
      likely_(vertices * sizeof(std::uint32_t), side_memory),
      is_terminal_(edges.is_terminal != nullptr ? vertices : 0, side_memory) {
  copy(stream, is_terminal_.as<bool>().data, edges.is_terminal, is_terminal_.bytes());
  if (!edges.undirected || edges.is_terminal != nullptr) in_.emplace(stream, edges, Neighbours::Way::in);
  const Census census = find_likely(stream, vertices, in(), out, likely_.as<std::uint32_t>().data);
  enterable = static_cast<std::int64_t>(census.enterable);
  most_edges = static_cast<std::int64_t>(census.most_edges);
}

void Graph::describe(Explanation& explanation) const {
  explanation.features = {{"vertices", static_cast<double>(vertices)},
                          {"edges, each way", static_cast<double>(out.count())},
                          {"most edges of a vertex", static_cast<double>(most_edges)}};
  explanation.layout = in_ ? "lists of neighbours, out and in" : "lists of neighbours";
  explanation.bytes = out.bytes() + (in_ ? in_->bytes() : 0) + likely_.bytes() + is_terminal_.bytes();
}

}  // namespace warpfit::WARPFIT_SIDE::bfs
