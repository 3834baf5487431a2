// The graphs that the search is timed on, and the check of its results.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "io/graph.hpp"

namespace warpfit::bench {

struct SearchInput {
  std::int64_t vertices;
  io::Storage<std::uint32_t> from;
  io::Storage<std::uint32_t> to;
  std::uint32_t source;  ///< A file's sixth vertex, or the start of a generated graph's first edge.
};

/// An undirected graph from a file, or one of kronecker:SCALE, uniform:SCALE, grid:SCALE, path:SCALE and
/// star:SCALE, with 2^SCALE vertices.
SearchInput search_input(const std::string& name);

/// Throws unless the result meets Graph500's rules.
void validate(const SearchInput& graph, std::uint32_t source, std::span<const std::uint32_t> levels,
              std::span<const std::uint32_t> parents);

}  // namespace warpfit::bench
