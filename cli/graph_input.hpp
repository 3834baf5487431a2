// What the subcommands that take a graph share.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/graph.hpp"
#include "options.hpp"
#include "summary.hpp"

namespace warpfit::cli {

struct GraphInput {
  std::string file;
  io::GraphOptions options;
};

void add_graph_options(Grammar& grammar, GraphInput& input);

void add_weight_options(Grammar& grammar, GraphInput& input, bool& unweighted);

/// An option whose values are lists of ids, or @FILE.
Option add_ids(Grammar& grammar, const std::string& name, std::vector<std::string>& values,
               const std::string& help);

/// `files`, and those that the values of such options name.
std::vector<std::string> with_id_files(std::vector<std::string> files,
                                       const std::vector<std::vector<std::string>>& options);

/// Loads the graph and adds it to the summary. The columns used and any doubts go to standard error.
io::Graph read_input(const GraphInput& input, Summary& summary);

void add_weights(const io::Graph& graph, Summary& summary);

/// Writes a value for each vertex as .npy or .mtx, and the ids beside it.
void write_with_ids(const std::string& path, const Array& values, const io::VertexIds& ids);

/// The vertices that the values of `option` name. Each value is a list of ids, or @FILE.
std::vector<std::uint32_t> find_vertices(const std::string& option, const std::vector<std::string>& values,
                                         const io::VertexIds& ids);

}  // namespace warpfit::cli
