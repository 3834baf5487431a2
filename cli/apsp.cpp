// warpfit apsp: reads a graph, plans its shortest paths, and runs the plan once.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "apsp/weights.hpp"
#include "apsp_ranks.hpp"
#include "apsp_results.hpp"
#include "files.hpp"
#include "graph_input.hpp"
#include "output.hpp"
#include "subcommands.hpp"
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

PathPlan make_plan(const ApspCommand& command, const GraphView& view, const ApspOptions& options) {
  if (command.ranks == nullptr || !command.path.empty()) return ApspPlan(view, options);
  return PathPlan(std::in_place_type<distributed::SpreadPlan>, *command.ranks, view, options,
                  tables_for(command, view, options), command.restart);
}

/// Returns `plan(view)`. Its errors name vertices as the file does.
template <class Plan>
auto with_view(const ApspCommand& command, const io::Graph& graph, const Plan& plan) {
  const std::vector<std::int64_t> integers = large_integers(graph);
  const std::vector<double> matrix = integers.empty() ? dense_weights(graph) : std::vector<double>();
  GraphView view = matrix.empty()
                       ? graph.view().weighted(integers.empty() ? Array(graph.weights) : Array(integers))
                       : weight_matrix(graph.vertices(), matrix, graph.direction);
  view.terminals = graph.terminals;
  const std::string name = input_name(command.graph.file);
  try {
    return plan(view);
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

void check_apsp_files(const ApspCommand& command) {
  using enum io::VectorFormat;
  const auto format = output_format(command.output);
  if ((command.centrality || !command.path.empty()) && (format == npy || format == matrix_market))
    throw UsageError("--output: this result is CSV: the name must end in .csv or .txt, or be -");
  if (command.pairs && format == npy) throw UsageError("--output: pairs go to .csv, .txt, .mtx or -");
  if (output_format(command.predecessors) == matrix_market || is_standard_output(command.predecessors))
    throw UsageError("--predecessors: the name must end in .npy, .csv or .txt");
  const std::string& named = ids_path(command.output).empty() ? command.predecessors : command.output;
  std::vector<std::string> outputs{command.predecessors, ids_path(named)};
  if (!outputs.back().empty() && (!command.sources.empty() || !command.targets.empty()))
    outputs.push_back(targets_path(named));
  check_files(command,
              with_id_files({command.graph.file},
                            {command.sources, command.targets, command.terminals, command.path}),
              outputs);
}

void run(const ApspCommand& command) {
  check_apsp_files(command);
  check_cluster_options(command.cluster, command, command.pairs || !command.path.empty());
  const CudaStart cuda_start(command.backend);
  Summary summary(command, "apsp", "the whole run, and the measured one includes writing the result");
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
  const auto options = plan_options<ApspOptions>(
      command,
      {.type = type_named(command.dtype),
       .sources = sources,
       .targets = command.targets.empty() && !command.zones ? std::nullopt : std::optional<Array>(targets),
       .limit = command.limit,
       .pairs = wants_pairs(command),
       .budget_bytes = command.budget_bytes});
  if (command.card) {
    with_view(command, graph, [&, &card = *command.card](const GraphView& view) {
      if (command.cluster.gpus > 0)
        return add_cluster_forecast(card, view, options, command.cluster, summary);
      summary.add_forecast(forecast_apsp(card, view, options));
    });
    return summary.print();
  }
  cuda_start.wait();

  Stopwatch stopwatch;
  PathPlan plan =
      with_view(command, graph, [&](const GraphView& view) { return make_plan(command, view, options); });
  const double planning_us = stopwatch.lap_us();
  auto* spread = std::get_if<distributed::SpreadPlan>(&plan);
  if (spread != nullptr) announce(*spread, *command.ranks);
  const PathJob job{command, graph.ids, sources, targets, plan};
  const bool sums_up = command.centrality || (command.output.empty() && command.predecessors.empty());
  const Outcome outcome = !ends.empty() ? find_route(job, ends[1])
                          : sums_up     ? find_centralities(job)
                                        : write_distances(job);
  if (spread != nullptr) spread->complete();
  if (!wants_summary(command)) return;
  const double run_us = stopwatch.lap_us();
  if (spread != nullptr) add_ranks(*spread, *command.ranks, summary);
  std::visit([&](const auto& made) { summary.add_plan(made.explain(), made.backend(), planning_us, run_us); },
             plan);
  summary.add("paths", outcome.text, outcome.json);
  summary.print();
}

}  // namespace

void add_apsp(Grammar& parent, distributed::Ranks* ranks) {
  auto [grammar, command] =
      parent.subcommand("apsp", "Find the shortest paths between all pairs of vertices, or some", run);
  const Option sources =
      add_ids(grammar, "--sources", command.sources, "The rows: ID[,ID...], or @FILE; all unless given");
  const Option targets = add_ids(grammar, "--targets", command.targets, "The columns; all unless given");
  add_ids(grammar, "--terminals", command.terminals,
          "Vertices that a route may start or end at, but not pass through");
  const Option zones = grammar
                           .flag("--zones", command.zones,
                                 "Take a TNTP network's zones, or the terminals, as sources and targets")
                           .excludes({sources, targets});
  const Option limit =
      grammar.real("--limit", command.limit, "Count a greater distance as unreachable").form("D");
  const Option pairs =
      grammar.flag("--pairs", command.pairs, "Write a line for each pair that has a route, and no table");
  const Option centrality = grammar
                                .flag("--centrality", command.centrality,
                                      "Write each source's closeness, eccentricity and mean distance")
                                .excludes({pairs});
  const Option predecessors = add_result_file(grammar, "--predecessors", command.predecessors,
                                              "Write the vertex before each target, as .npy or .csv")
                                  .excludes({targets, zones, pairs, centrality});
  add_ids(grammar, "--path", command.path, "Find one shortest route")
      .form("U,V")
      .excludes({sources, targets, zones, limit, pairs, centrality, predecessors});
  add_graph_options(grammar, command.graph);
  add_weight_options(grammar, command.graph, command.unweighted);
  grammar.size("--budget", command.budget_bytes,
               "Working memory, such as 2GB; up to half of the memory unless given");
  add_cluster_options(grammar, command.cluster);
  command.ranks = ranks;
  grammar.flag("--restart", command.restart,
               "Under mpirun, discard an unfinished run instead of resuming it");
  add_common_options(grammar, command, {"f64", "f32", "i64", "i32"});
}

}  // namespace warpfit::cli
