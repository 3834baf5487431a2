// warpfit bfs: reads a graph, plans a breadth-first search, and runs it.
#include "warpfit/bfs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "figures.hpp"
#include "files.hpp"
#include "graph_input.hpp"
#include "io/write_graph.hpp"
#include "output.hpp"
#include "subcommands.hpp"
#include "summary.hpp"
#include "timing.hpp"

namespace warpfit::cli {
namespace {

struct BfsCommand : CommonOptions {
  GraphInput graph;
  std::vector<std::string> sources;  ///< Each is a list of ids, or @FILE.
  std::uint32_t limit = unreached;
};

using Vertices = io::Storage<std::uint32_t>;

void write_levels(const std::string& path, const io::VertexIds& ids, const Vertices& levels) {
  io::Storage<double> reals(levels.size());
  std::ranges::transform(levels, reals.begin(),
                         [](std::uint32_t level) { return level == unreached ? HUGE_VAL : level; });
  write_with_ids(path, reals, ids);
}

/// With the results left where the plan runs.
double search_us(const BfsPlan& plan, const std::vector<std::uint32_t>& sources, std::uint32_t limit,
                 bool with_parents, double first_us) {
  const Memory memory = plan.backend() == Backend::cuda ? Memory::device : Memory::host;
  const Buffer levels(plan.vertices() * sizeof(std::uint32_t), memory);
  const Buffer parents(with_parents ? levels.bytes() : 0, memory);
  return measure_us(plan.backend(), first_us, [&] {
    plan.search(sources, levels.as<std::uint32_t>(), {limit, parents.as<std::uint32_t>()});
  });
}

void add_result(const BfsCommand& command, const io::Graph& graph, std::vector<std::uint32_t> sources,
                const Vertices& levels, Summary& summary) {
  std::int64_t reached = 0;
  std::uint32_t depth = 0;
  for (const std::uint32_t level : levels) {
    if (level == unreached) continue;
    ++reached;
    depth = std::max(depth, level);
  }
  std::ranges::sort(sources);
  sources.erase(std::unique(sources.begin(), sources.end()), sources.end());
  const std::string ids_file = ids_path(command.output);
  std::string text = fmt::format(
      "from {}: reached {} of {} vertices, depth {}",
      sources.size() == 1 ? graph.ids.text(sources[0]) : fmt::format("{} sources", sources.size()), reached,
      graph.vertices(), depth);
  if (!command.output.empty()) text += ", written to " + command.output;
  if (!ids_file.empty()) text += " with its ids in " + ids_file;
  summary.add("search", text,
              {{"sources", sources.size()},
               {"limit", command.limit == unreached ? Json() : Json(command.limit)},
               {"reached", reached},
               {"depth", depth},
               {"file", text_or_null(command.output)},
               {"ids_file", text_or_null(ids_file)}});
}

void run(const BfsCommand& command) {
  const std::string ids_file = ids_path(command.output);
  check_files(command, with_id_files({command.graph.file}, {command.sources}), {ids_file});
  const CudaStart cuda_start(command.backend);
  Summary summary(command, "bfs", "one search");
  const io::Graph graph = read_input(command.graph, summary);
  const std::vector<std::uint32_t> sources = find_vertices("--source", command.sources, graph.ids);
  if (command.card) {
    summary.add_forecast(forecast_bfs(*command.card, graph.view(), plan_options<BfsOptions>(command)));
    return summary.print();
  }
  cuda_start.wait();

  Stopwatch stopwatch;
  const BfsPlan plan(graph.view(), plan_options<BfsOptions>(command, {.runs = 1}));
  const double planning_us = stopwatch.lap_us();
  const bool writes_table = !command.output.empty() && ids_file.empty();
  Vertices levels(graph.vertices());
  Vertices parents(writes_table ? levels.size() : 0);
  plan.search(sources, levels, {command.limit, parents});
  const double first_us = stopwatch.lap_us();

  if (wants_summary(command)) {
    summary.add_plan(plan.explain(), plan.backend(), planning_us,
                     search_us(plan, sources, command.limit, writes_table, first_us));
    summary.add_figures([&] { return draw_levels(levels); });
    add_result(command, graph, sources, levels, summary);
  }
  if (writes_table) {
    write_output(command.output,
                 [&](const io::Sink& sink) { io::write_search(graph.ids, levels, parents, sink); });
  } else if (!command.output.empty()) {
    write_levels(command.output, graph.ids, levels);
  }
  if (wants_summary(command)) summary.print();
}

}  // namespace

void add_bfs(Grammar& parent) {
  auto [grammar, command] = parent.subcommand("bfs", "Search a graph breadth first", run);
  add_ids(grammar, "--source", command.sources,
          "Where to start: ID[,ID...], or @FILE with an id on each line")
      .required();
  grammar.integer("--limit", command.limit, "Go no deeper than this many edges", 0, unreached);
  add_graph_options(grammar, command.graph);
  add_common_options(grammar, command);
}

}  // namespace warpfit::cli
