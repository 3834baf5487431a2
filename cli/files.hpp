// Loads the command's inputs. A path may be a pipe, or "-" for standard input, and what it holds may be
// compressed or archived.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/chains.hpp"
#include "io/graph.hpp"
#include "io/matrix.hpp"
#include "io/vector.hpp"

namespace warpfit::cli {

/// What messages call the input.
std::string input_name(const std::filesystem::path& path);

io::Matrix load_matrix(const std::filesystem::path& path);

io::Vector load_vector(const std::filesystem::path& path, std::uint64_t length);

io::Graph load_graph(const std::filesystem::path& path, const io::GraphOptions& options = {});

io::Chains load_chains(const std::filesystem::path& path);

/// The vertices that a file of ids names.
std::vector<std::uint32_t> load_vertices(const std::filesystem::path& path, const io::VertexIds& ids);

std::vector<double> load_vertex_weights(const std::filesystem::path& path, const io::VertexIds& ids);

}  // namespace warpfit::cli
