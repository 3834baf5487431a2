// warpfit pagerank: ranks the vertices of a graph from a file.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "files.hpp"
#include "graph_input.hpp"
#include "io/numbers.hpp"
#include "io/write_graph.hpp"
#include "iteration.hpp"
#include "output.hpp"
#include "subcommands.hpp"

namespace warpfit::cli {
namespace {

struct PageRankCommand : IterationOptions {
  GraphInput graph;
  bool unweighted = false;
  double damping = PageRankRun().damping;
  std::vector<std::string> seeds;  ///< Each is a list of ids, or @FILE.
  std::string personalization;     ///< A file, or empty for none.
  std::string dangling;
};

/// The library would name the edge by its place, which the user never sees.
void require_weights(const io::Graph& graph, const std::string& file) {
  const auto wrong =
      std::ranges::find_if(graph.weights, [](double weight) { return !std::isfinite(weight) || weight < 0; });
  if (wrong == graph.weights.end()) return;
  const auto edge = wrong - graph.weights.begin();
  throw InputError(fmt::format(
      "{}: the edge from {} to {} weighs {}, but PageRank needs finite weights of at least 0; --unweighted "
      "ignores them",
      input_name(file), graph.ids.text(graph.from[edge]), graph.ids.text(graph.to[edge]), *wrong));
}

std::vector<double> personalization_of(const PageRankCommand& command, const io::VertexIds& ids) {
  if (!command.personalization.empty()) return load_vertex_weights(command.personalization, ids);
  std::vector<double> chances(command.seeds.empty() ? 0 : ids.size());
  for (const std::uint32_t seed : find_vertices("--seeds", command.seeds, ids)) chances[seed] = 1;
  return chances;
}

template <class T>
void add_highest(const io::VertexIds& ids, const io::Storage<T>& ranks, Summary& summary) {
  std::vector<std::uint32_t> highest(std::min<std::size_t>(ranks.size(), 5));
  const auto is_higher = [&](std::uint32_t u, std::uint32_t v) {
    return std::pair(-ranks[u], u) < std::pair(-ranks[v], v);
  };
  std::ranges::partial_sort_copy(std::views::iota(0U, static_cast<std::uint32_t>(ranks.size())), highest,
                                 is_higher);
  std::string text;
  Json json = Json::array();
  for (const std::uint32_t vertex : highest) {
    text += fmt::format("{}{} ({:.3g})", text.empty() ? "" : ", ", ids.text(vertex), ranks[vertex]);
    json.push_back({{"vertex", ids.text(vertex)}, {"rank", ranks[vertex]}});
  }
  summary.add("highest", text, json);
}

template <class T>
void rank(const PageRankCommand& command) {
  const CudaStart cuda_start(command.backend);
  Summary summary(command, "pagerank", "one iteration");
  GraphInput input = command.graph;
  input.options.weighted = !command.unweighted;
  const io::Graph graph = read_input(input, summary);
  require_weights(graph, input.file);
  add_weights(graph, summary);
  const std::vector<double> personalization = personalization_of(command, graph.ids);
  const std::vector<double> dangling =
      command.dangling.empty() ? std::vector<double>() : load_vertex_weights(command.dangling, graph.ids);
  if (command.card) {
    summary.add_forecast(forecast_pagerank(*command.card, graph.view().weighted(graph.weights),
                                           element_type<T>(), plan_options<PageRankOptions>(command)));
    return summary.print();
  }
  cuda_start.wait();

  Stopwatch stopwatch;
  const PageRankPlan<T> plan(graph.view().weighted(graph.weights),
                             plan_options<PageRankOptions>(command, {.runs = 1}));
  const double planning_us = stopwatch.lap_us();
  io::Storage<T> ranks(graph.vertices());
  const auto run = [&](const Stopping& stopping) {
    return plan.rank(ranks, {command.damping, personalization, dangling, stopping});
  };
  iterate(command, plan.explain(), plan.backend(), planning_us, pagerank_tolerances<T>.aim, run, summary);
  if (!ids_path(command.output).empty()) {
    write_with_ids(command.output, ranks, graph.ids);
  } else if (!command.output.empty()) {
    write_output(command.output, [&](const io::Sink& sink) { io::write_ranks<T>(graph.ids, ranks, sink); });
  }
  if (!wants_summary(command)) return;
  add_highest(graph.ids, ranks, summary);
  summary.print();
}

void run(const PageRankCommand& command) {
  check_files(command,
              with_id_files({command.graph.file, command.personalization, command.dangling}, {command.seeds}),
              {ids_path(command.output), command.history});
  command.dtype == "f32" ? rank<float>(command) : rank<double>(command);
}

}  // namespace

void add_pagerank(Grammar& parent) {
  auto [grammar, command] = parent.subcommand("pagerank", "Rank the vertices of a graph", run);
  add_graph_options(grammar, command.graph);
  add_weight_options(grammar, command.graph, command.unweighted);
  grammar
      .real("--damping", command.damping,
            fmt::format("The chance of following an edge; {} unless given", command.damping))
      .check([](const std::string& word) {
        const double damping = io::to_real(word).value_or(-1);
        return damping >= 0 && damping < 1 ? ""
                                           : "'" + word + "' is not a number of at least 0 and less than 1";
      });
  const Option seeds = add_ids(grammar, "--seeds", command.seeds, "Jump only to these: ID[,ID...], or @FILE");
  grammar
      .file("--personalization", command.personalization,
            "Jump by these weights: an id and a weight on each line")
      .excludes({seeds});
  grammar.file("--dangling", command.dangling,
               "The same for vertices with no edge out; as for jumps unless given");
  add_iteration_options(grammar, command);
}

}  // namespace warpfit::cli
