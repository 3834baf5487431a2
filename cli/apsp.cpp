// warpfit apsp: reads a graph, plans its shortest paths, and runs the plan once.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "apsp/weights.hpp"
#include "apsp_results.hpp"
#include "files.hpp"
#include "graph_input.hpp"
#include "output.hpp"
#include "timing.hpp"

namespace warpfit::cli {
namespace {

using Vertices = std::vector<std::uint32_t>;

ElementType type_named(const std::string& dtype) {
  using enum ElementType;
  return dtype == "f32" ? f32 : dtype == "i32" ? i32 : dtype == "i64" ? i64 : f64;
}

Vertices chosen_or_all(const std::string& option, const std::vector<std::string>& values, bool zones,
                       const io::Graph& graph) {
  if (!values.empty()) return find_vertices(option, values, graph.ids);
  if (zones && graph.terminals.empty())
    throw InputError("--zones: the graph has none; name them with --terminals");
  if (zones) return graph.terminals;
  Vertices all(graph.vertices());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

/// Whole weights whose sums a double might round. As integers they are added exactly, or refused. Else empty.
std::vector<std::int64_t> large_integers(const io::Graph& graph) {
  const double total = std::accumulate(graph.weights.begin(), graph.weights.end(), 0.0,
                                       [](double sum, double weight) { return sum + std::abs(weight); });
  if (total < apsp::exact_in_double || !std::ranges::all_of(graph.weights, apsp::is_whole)) return {};
  return {graph.weights.begin(), graph.weights.end()};
}

/// The graph as a matrix if it is mostly edges, which spares the plan sorting them. Else empty.
std::vector<double> dense_weights(const io::Graph& graph) {
  const auto side = static_cast<std::size_t>(graph.vertices());
  if (graph.edges() < side * side / 4) return {};
  std::vector<double> matrix(side * side, HUGE_VAL);
  for (std::size_t i = 0; i < graph.edges(); ++i) {
    double& entry = matrix[graph.from[i] * side + graph.to[i]];
    entry = std::min(entry, graph.weights.empty() ? 1 : graph.weights[i]);
  }
  return matrix;
}

/// Its errors name vertices as the file does.
ApspPlan make_plan(const std::string& file, const io::Graph& graph, const ApspOptions& options) {
  const std::vector<std::int64_t> integers = large_integers(graph);
  const std::vector<double> matrix = integers.empty() ? dense_weights(graph) : std::vector<double>();
  GraphView view = matrix.empty()
                       ? graph.view().weighted(integers.empty() ? Array(graph.weights) : Array(integers))
                       : weight_matrix(graph.vertices(), matrix, graph.direction);
  view.terminals = graph.terminals;
  const std::string name = input_name(file);
  try {
    return ApspPlan(view, options);
  } catch (const NegativeCycleError& error) {
    Vertices cycle = error.cycle;
    cycle.push_back(cycle.front());
    const bool one_edge = graph.direction == Direction::undirected && error.cycle.size() == 2;
    throw InputError(fmt::format(
        "{}: a negative cycle leaves no shortest routes: {}{}; --unweighted ignores the weights", name,
        list_vertices(graph.ids, cycle), one_edge ? " (an undirected edge leads both ways)" : ""));
  } catch (const WeightError& error) {
    throw InputError(fmt::format("{}: the edge from {} to {} {}", name, graph.ids.text(error.from),
                                 graph.ids.text(error.to), error.cause));
  }
}

}  // namespace

void run(const ApspCommand& command) {
  for (const std::string& path : files_written(command)) require_writable(path);
  const CudaStart cuda_start(command.backend);
  Summary summary(command);
  GraphInput input = command.graph;
  input.options.weighted = !command.unweighted;
  io::Graph graph = read_input(input, summary);
  add_weights(graph, summary);
  std::ranges::copy(find_vertices("--terminals", command.terminals, graph.ids),
                    std::back_inserter(graph.terminals));
  std::ranges::sort(graph.terminals);
  graph.terminals.erase(std::ranges::unique(graph.terminals).begin(), graph.terminals.end());
  const Vertices ends = find_vertices("--path", command.path, graph.ids);
  if (!command.path.empty() && ends.size() != 2) {
    throw InputError(fmt::format("--path takes two vertices, as U,V, and not {}", ends.size()));
  }
  const Vertices sources =
      ends.empty() ? chosen_or_all("--sources", command.sources, command.zones, graph) : Vertices{ends[0]};
  const Vertices targets = chosen_or_all("--targets", command.targets, command.zones, graph);
  require_space_for_tables(command, static_cast<double>(sources.size()) * static_cast<double>(targets.size()),
                           type_named(command.dtype));
  cuda_start.wait();

  Stopwatch stopwatch;
  const ApspPlan plan = make_plan(
      input.file, graph,
      {.backend = command.backend,
       .type = type_named(command.dtype),
       .sources = sources,
       .targets = command.targets.empty() && !command.zones ? std::nullopt : std::optional<Array>(targets),
       .limit = command.limit,
       .pairs = wants_pairs(command),
       .budget_bytes = command.budget_bytes,
       .candidate = command.candidate});
  const double planning_us = stopwatch.lap_us();
  const PathJob job{command, graph.ids, sources, targets, plan};
  const bool sums_up = command.centrality || (command.output.empty() && command.predecessors.empty());
  const Outcome outcome = !ends.empty() ? find_route(job, ends[1])
                          : sums_up     ? find_centralities(job)
                                        : write_distances(job);
  if (!wants_summary(command)) return;
  summary.add_plan(plan.explain(), plan.backend(), planning_us, stopwatch.lap_us());
  summary.add("paths", outcome.text, outcome.json);
  summary.print();
}

std::vector<std::string> files_written(const ApspCommand& command) {
  const std::string& named = ids_path(command.output).empty() ? command.predecessors : command.output;
  std::vector<std::string> files{command.output, command.predecessors, ids_path(named)};
  if (!files.back().empty() && (!command.sources.empty() || !command.targets.empty()))
    files.push_back(targets_path(named));
  std::erase(files, "");
  return files;
}

}  // namespace warpfit::cli
