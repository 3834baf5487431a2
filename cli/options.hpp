// What each subcommand is asked to do.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/graph.hpp"
#include "warpfit/bfs.hpp"
#include "warpfit/device.hpp"
#include "warpfit/iterate.hpp"
#include "warpfit/kernel.hpp"
#include "warpfit/scalar.hpp"

namespace warpfit::cli {

struct CommonOptions {
  Backend backend = Backend::automatic;
  std::string dtype;  ///< Empty for the one that the input implies.
  std::string candidate;
  bool explain = false;
  bool json = false;
  std::string output;  ///< Empty for none.
};

struct GraphInput {
  std::string file;
  io::GraphOptions options;
};

struct BfsCommand : CommonOptions {
  GraphInput graph;
  std::vector<std::string> sources;  ///< Each is a list of ids, or @FILE.
  std::uint32_t limit = unreached;
};

void run(const BfsCommand& command);

struct ApspCommand : CommonOptions {
  GraphInput graph;
  std::vector<std::string> sources;  ///< As for a search. Empty for every vertex.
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
};

void run(const ApspCommand& command);

std::vector<std::string> files_written(const ApspCommand& command);

struct SpmvCommand : CommonOptions {
  std::string matrix;
  std::string x;  ///< Empty for all ones.
  bool transpose = false;
  bool adjoint = false;
  std::int64_t products = 0;
};

void run(const SpmvCommand& command);

struct IterationOptions : CommonOptions {
  std::optional<double> tolerance;
  std::optional<std::int64_t> most_iterations;
  std::string history;  ///< A file, or empty for none.
};

struct SolveCommand : IterationOptions {
  std::string matrix;
  std::string b;      ///< Empty for all ones.
  std::string guess;  ///< Empty for zeros.
  bool jacobi = false;
};

void run(const SolveCommand& command);

struct PageRankCommand : IterationOptions {
  GraphInput graph;
  bool unweighted = false;
  double damping = PageRankRun().damping;
  std::vector<std::string> seeds;  ///< As a search's sources.
  std::string personalization;     ///< A file, or empty for none.
  std::string dangling;
};

void run(const PageRankCommand& command);
/// What advise and scalar are told of a kernel. `read_launch` turns it into a whole `KernelLaunch`.
struct KernelInput {
  KernelLaunch launch;                 ///< All but its arguments.
  std::vector<std::string> arguments;  ///< Each is NAME=VALUE or NAME=@FILE.
};

struct AdviseCommand : CommonOptions {
  KernelInput kernel;
  bool measures = false;
  int trials = 5;
  std::string report;
  std::string profiled_block;  ///< Set when the command runs itself under a profiler, only to launch twice.
};

void run(const AdviseCommand& command);

struct ScalarCommand : CommonOptions {
  KernelInput kernel;
  Architecture design = scalar_vector_design;
  std::string report;
};

void run(const ScalarCommand& command);

struct ChainCommand : CommonOptions {
  std::vector<std::string> input;  ///< The dimensions, or the name of a file.
};

void run(const ChainCommand& command);

}  // namespace warpfit::cli
