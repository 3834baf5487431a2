#include "io/write_graph.hpp"

#include "core/words.hpp"
#include "io/chunks.hpp"
#include "warpfit/bfs.hpp"

namespace warpfit::io {

namespace {

template <class Vertex>
void write_id_column(const VertexIds& ids, std::size_t count, const Sink& sink, const Vertex& vertex) {
  sink("vertex\n");
  print_blocks(count, sink, [&](std::size_t first, std::size_t last, std::string& text) {
    for (std::size_t i = first; i < last; ++i) {
      ids.append(text, vertex(i));
      text += '\n';
    }
  });
}

}  // namespace

void write_ids(const VertexIds& ids, const Sink& sink) {
  write_id_column(ids, ids.size(), sink, std::identity());
}

void write_ids(const VertexIds& ids, std::span<const std::uint32_t> vertices, const Sink& sink) {
  write_id_column(ids, vertices.size(), sink, [&](std::size_t i) { return vertices[i]; });
}

void write_search(const VertexIds& ids, std::span<const std::uint32_t> levels,
                  std::span<const std::uint32_t> parents, const Sink& sink) {
  sink("vertex,level,parent\n");
  print_blocks(ids.size(), sink, [&](std::size_t first, std::size_t last, std::string& text) {
    for (std::size_t vertex = first; vertex < last; ++vertex) {
      ids.append(text, vertex);
      text += ',';
      text += levels[vertex] == unreached ? "inf" : std::to_string(levels[vertex]);
      text += ',';
      if (parents[vertex] != unreached) ids.append(text, parents[vertex]);
      text += '\n';
    }
  });
}

template <class T>
void write_ranks(const VertexIds& ids, std::span<const T> ranks, const Sink& sink) {
  sink("vertex,rank\n");
  print_blocks(ids.size(), sink, [&](std::size_t first, std::size_t last, std::string& text) {
    for (std::size_t vertex = first; vertex < last; ++vertex) {
      ids.append(text, vertex);
      text += ',' + shortest(ranks[vertex]) + '\n';
    }
  });
}

template void write_ranks(const VertexIds&, std::span<const float>, const Sink&);
template void write_ranks(const VertexIds&, std::span<const double>, const Sink&);

}  // namespace warpfit::io
