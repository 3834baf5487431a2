// Shortest paths as text under the file's own ids, a block at a time. Unreachable is `inf`.
#pragma once

#include <cstdint>
#include <span>

#include "io/vector.hpp"
#include "io/vertex_ids.hpp"
#include "warpfit/apsp.hpp"

namespace warpfit::io {

/// Whole numbers in full, and others in the fewest digits that read back exactly. They are in host memory.
void append_distance(std::string& text, const Array& distances, std::size_t i);

class PathWriter {
 public:
  PathWriter(const VertexIds& ids, std::span<const std::uint32_t> sources,
             std::span<const std::uint32_t> targets, const Sink& sink)
      : ids_(ids), sources_(sources), targets_(targets), sink_(sink) {}

  /// CSV with the header `source` and the targets, then a row for each source.
  void table_header() const;
  void distance_rows(const RowBlock& block) const;
  void predecessor_rows(const RowBlock& block) const;

  /// CSV with the columns `source,target,distance`.
  void pairs_header() const;
  void pairs(const PairBlock& block) const;

  /// Matrix Market's coordinates, which count places among the sources and targets from 1.
  void entries_header(std::uint64_t count) const;
  void entries(const RowBlock& block) const;
  void entries(const PairBlock& block) const;

  void centralities(std::span<const Centrality> each) const;

 private:
  const VertexIds& ids_;
  std::span<const std::uint32_t> sources_;
  std::span<const std::uint32_t> targets_;
  const Sink& sink_;
};

/// CSV with the columns `vertex,distance`. `distances` has one for each vertex of the graph.
void write_route(const VertexIds& ids, std::span<const std::uint32_t> route, const Array& distances,
                 const Sink& sink);

}  // namespace warpfit::io
