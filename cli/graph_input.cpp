#include "graph_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "files.hpp"
#include "io/text.hpp"
#include "io/write_graph.hpp"
#include "output.hpp"

namespace warpfit::cli {

io::Graph read_input(const GraphInput& input, Summary& summary) {
  const ReadClock clock;
  io::Graph graph = load_graph(input.file, input.options);
  const bool is_directed = graph.direction == Direction::directed;
  std::string size = fmt::format("{} vertices, {} {} edges", graph.vertices(), graph.edges(),
                                 is_directed ? "directed" : "undirected");
  if (!graph.terminals.empty()) size += fmt::format(", {} zones", graph.terminals.size());
  summary.add_input("graph", input.file, graph.format, size,
                    {{"vertices", graph.vertices()},
                     {"edges", graph.edges()},
                     {"directed", is_directed},
                     {"zones", graph.terminals.size()},
                     {"columns", text_or_null(graph.columns)},
                     {"notes", graph.notes}},
                    clock);
  const std::string prefix = "warpfit: " + input_name(input.file) + ": ";
  if (!graph.columns.empty()) std::cerr << prefix << "edges go " << graph.columns << '\n';
  for (const std::string& note : graph.notes) std::cerr << prefix << note << '\n';
  return graph;
}

void add_weights(const io::Graph& graph, Summary& summary) {
  if (graph.weights.empty()) return summary.add("weights", "none: each edge counts 1", Json());
  const auto [least, greatest] = std::ranges::minmax(graph.weights);
  summary.add("weights", fmt::format("{} to {}", least, greatest),
              {{"least", least}, {"greatest", greatest}});
}

void write_with_ids(const std::string& path, const Array& values, const io::VertexIds& ids) {
  const io::VectorFormat format = output_format(path).value_or(io::VectorFormat::npy);
  const std::array outputs{
      Output{path, [&](const io::Sink& sink) { io::write_vector(values, format, sink); }},
      Output{ids_path(path), [&](const io::Sink& sink) { io::write_ids(ids, sink); }}};
  write_outputs(outputs);
}

std::vector<std::uint32_t> find_vertices(const std::string& option, const std::vector<std::string>& values,
                                         const io::VertexIds& ids) {
  return io::with_name(option, [&] {
    std::vector<std::uint32_t> vertices;
    for (const std::string& value : values) {
      const bool is_file = value.starts_with('@') && !ids.find(value);
      const auto found = is_file ? load_vertices(value.substr(1), ids) : io::find_vertices(value, ids);
      if (found.empty()) throw InputError("the list holds no ids");
      vertices.insert(vertices.end(), found.begin(), found.end());
    }
    return vertices;
  });
}

}  // namespace warpfit::cli
