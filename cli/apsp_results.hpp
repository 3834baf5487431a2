// What `warpfit apsp` does with its plan.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "apsp_cluster.hpp"
#include "graph_input.hpp"
#include "io/vertex_ids.hpp"
#include "mpi/spread_plan.hpp"
#include "summary.hpp"
#include "warpfit/apsp.hpp"

namespace warpfit::cli {

struct ApspCommand : CommonOptions {
  GraphInput graph;
  std::vector<std::string> sources;  ///< Each is a list of ids, or @FILE. Empty for every vertex.
  std::vector<std::string> targets;
  std::vector<std::string> terminals;
  std::vector<std::string> path;
  double limit = HUGE_VAL;
  bool zones = false;  ///< The sources and targets are the terminals.
  bool unweighted = false;
  bool pairs = false;
  bool centrality = false;
  std::string predecessors;  ///< A file, or empty for none.
  std::size_t budget_bytes = 0;
  distributed::Ranks* ranks = nullptr;  ///< Null unless a launcher started the command.
  bool restart = false;
  ClusterOptions cluster;
};

using PathPlan = std::variant<ApspPlan, distributed::SpreadPlan>;

struct PathJob {
  const ApspCommand& command;
  const io::VertexIds& ids;
  const std::vector<std::uint32_t>& sources;
  const std::vector<std::uint32_t>& targets;
  PathPlan& plan;
};

/// As signed integers, no predecessor is -1.
inline constexpr ElementType predecessor_type = ElementType::i32;

/// Of a .npy file.
std::string table_header(ElementType type, std::size_t rows, std::size_t columns);

/// For the summary.
struct Outcome {
  std::string text;
  Json json;
};

/// Whether the result needs only the pairs with a finite distance.
bool wants_pairs(const ApspCommand& command);

/// Throws if a table of so many entries is bound to fill its disk.
void require_space_for_tables(const ApspCommand& command, double entries, ElementType type);

/// Writes the distances, with any predecessors and files of ids.
Outcome write_distances(const PathJob& job);

/// Sums up the distances, and writes each source's figures if they are wanted.
Outcome find_centralities(const PathJob& job);

/// From the only source. The targets are all vertices.
Outcome find_route(const PathJob& job, std::uint32_t goal);

/// "a > b > c", with the middle of a long list left out.
std::string list_vertices(const io::VertexIds& ids, const std::vector<std::uint32_t>& vertices);

}  // namespace warpfit::cli
