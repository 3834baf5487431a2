// What a report draws of an input or a result, as HTML figures. Each takes one pass over what it draws.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "io/chains.hpp"
#include "io/graph.hpp"
#include "io/matrix.hpp"

namespace warpfit::cli {

/// Where the entries are, and how long the rows are.
std::string draw_matrix(const io::Matrix& matrix);

/// The same of its adjacency matrix.
std::string draw_graph(const io::Graph& graph);

/// The first chain's dimensions, and how long all the chains are.
std::string draw_chains(const io::Chains& chains);

/// How many vertices each level of a search has.
std::string draw_levels(std::span<const std::uint32_t> levels);

std::string draw_convergence(std::span<const double> residuals, double tolerance);

}  // namespace warpfit::cli
