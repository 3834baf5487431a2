#include "graph_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "figures.hpp"
#include "files.hpp"
#include "io/text.hpp"
#include "io/write_graph.hpp"
#include "output.hpp"

namespace warpfit::cli {
namespace {

Option add_column(Grammar& grammar, const std::string& name, std::string& column, const std::string& help) {
  return grammar.text(name, column, help).form("COLUMN").not_empty("the column");
}

}  // namespace

void add_graph_options(Grammar& grammar, GraphInput& input) {
  grammar
      .file("graph", input.file, "An edge list, DIMACS, PACE, METIS, TNTP or a matrix; - is standard input")
      .required();
  io::GraphOptions& options = input.options;
  grammar.flag("--undirected", options.undirected, "Follow each edge both ways");
  add_column(grammar, "--from", options.from, "Where edges start: a column's name, or its number from 1");
  add_column(grammar, "--to", options.to, "Where edges end");
  grammar.flag("--header,!--no-header", options.header,
               "Whether an edge list starts with a header; told by content unless given");
  using enum io::GraphFormat;
  grammar.choice("--format", options.format,
                 {{"edges", edges}, {"dimacs", dimacs}, {"metis", metis}, {"matrix", matrix}, {"tntp", tntp}},
                 "Told by content unless given");
  grammar.choice("--zero", options.zero, {{"edge", io::Zero::edge}, {"no-edge", io::Zero::no_edge}},
                 "What a zero in a dense matrix means");
}

void add_weight_options(Grammar& grammar, GraphInput& input, bool& unweighted) {
  const Option weight = add_column(grammar, "--weight", input.options.weight, "The column of weights");
  grammar.flag("--unweighted", unweighted, "Count edges, whatever they weigh").excludes({weight});
}

Option add_ids(Grammar& grammar, const std::string& name, std::vector<std::string>& values,
               const std::string& help) {
  return grammar.list(name, values, help).form("IDS");
}

std::vector<std::string> with_id_files(std::vector<std::string> files,
                                       const std::vector<std::vector<std::string>>& options) {
  for (const std::vector<std::string>& values : options) {
    for (const std::string& value : values) {
      if (value.starts_with('@')) files.push_back(value.substr(1));
    }
  }
  return files;
}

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
  summary.add_figures([&] { return draw_graph(graph); });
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
      if (std::error_code unknown;
          !is_file && !ids.find(value) && std::filesystem::is_regular_file(value, unknown))
        throw InputError(fmt::format("'{0}' is no vertex; to read ids from that file, write @{0}", value));
      const auto found = is_file ? load_vertices(value.substr(1), ids) : io::find_vertices(value, ids);
      if (found.empty()) throw InputError("the list holds no ids");
      vertices.insert(vertices.end(), found.begin(), found.end());
    }
    return vertices;
  });
}

}  // namespace warpfit::cli
