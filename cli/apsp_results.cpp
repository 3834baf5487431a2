#include "apsp_results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/element.hpp"
#include "io/npy.hpp"
#include "io/write_graph.hpp"
#include "io/write_paths.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace warpfit::cli {
namespace {

using io::VectorFormat;

io::PathWriter writer_for(const PathJob& job, const io::Sink& sink) {
  return {job.ids, job.sources, job.targets, sink};
}

/// Null for a plan of one process.
distributed::SpreadPlan* spread_of(const PathJob& job) {
  return std::get_if<distributed::SpreadPlan>(&job.plan);
}

/// Calls `run` with a `Progress` that draws a bar.
template <class Run>
auto with_bar(const PathJob& job, const Run& run) {
  ProgressBar bar(spread_of(job) != nullptr ? spread_of(job)->rows_to_do() : std::ssize(job.sources), false);
  std::int64_t done = 0;
  return run([&](std::int64_t rows) { bar.advance(rows - std::exchange(done, rows)); });
}

/// Runs the plan, with a bar that all the runs of one command share.
class Runs {
 public:
  Runs(const PathJob& job, int count)
      : plan_(job.plan), bar_(count * std::ssize(job.sources), is_standard_output(job.command.output)) {}

  void rows(const std::function<void(const RowBlock&)>& take, bool predecessors = false) {
    std::visit([&](auto& plan) { plan.for_each_block(counted(take), {.predecessors = predecessors}); },
               plan_);
  }

  /// Returns their number.
  std::uint64_t pairs(const std::function<void(const PairBlock&)>& take) {
    std::uint64_t count = 0;
    const auto add = [&](const PairBlock& block) {
      counted(take)(block);
      count += block.columns.size;
    };
    std::visit([&](auto& plan) { plan.for_each_pair_block(add); }, plan_);
    return count;
  }

 private:
  template <class Block>
  std::function<void(const Block&)> counted(const std::function<void(const Block&)>& take) {
    return [&](const Block& block) {
      take(block);
      bar_.advance(block.rows);
    };
  }

  PathPlan& plan_;
  ProgressBar bar_;
};

void write_npy(const PathJob& job, Runs& runs, bool predecessors, const io::Sink& sink) {
  const ElementType type =
      predecessors ? predecessor_type : std::visit([](auto& plan) { return plan.type(); }, job.plan);
  sink(table_header(type, job.sources.size(), job.targets.size()));
  const auto write = [&](const RowBlock& block) {
    const void* data = predecessors ? block.predecessors.data : block.distances.data;
    sink({static_cast<const char*>(data), block.distances.size * bytes_of(type)});
  };
  runs.rows(write, predecessors);
}

void write_rows(const PathJob& job, Runs& runs, const std::string& path, bool predecessors,
                const io::Sink& sink) {
  if (output_format(path) == VectorFormat::npy) return write_npy(job, runs, predecessors, sink);
  const io::PathWriter writer = writer_for(job, sink);
  if (output_format(path) == VectorFormat::matrix_market) {
    writer.entries_header(job.sources.size() * job.targets.size());
    return runs.rows([&](const RowBlock& block) { writer.entries(block); });
  }
  writer.table_header();
  runs.rows(
      [&](const RowBlock& block) {
        predecessors ? writer.predecessor_rows(block) : writer.distance_rows(block);
      },
      predecessors);
}

/// Matrix Market counts its entries before it lists them, which takes a run of its own.
std::uint64_t write_pairs(const PathJob& job, Runs& runs, const io::Sink& sink) {
  const io::PathWriter writer = writer_for(job, sink);
  if (output_format(job.command.output) == VectorFormat::matrix_market) {
    writer.entries_header(runs.pairs([](const PairBlock&) {}));
    return runs.pairs([&](const PairBlock& block) { writer.entries(block); });
  }
  writer.pairs_header();
  return runs.pairs([&](const PairBlock& block) { writer.pairs(block); });
}

/// Adds the files that name the rows and columns of a result with no ids of its own, and says so.
void add_id_files(const PathJob& job, const std::string& path, std::vector<Output>& outputs,
                  Outcome& outcome) {
  const auto add = [&](const char* key, const std::string& file, const std::vector<std::uint32_t>& vertices) {
    outputs.push_back({file, [&](const io::Sink& sink) { io::write_ids(job.ids, vertices, sink); }});
    outcome.json[key] = file;
  };
  const std::string rows = ids_path(path);
  if (rows.empty()) return;
  add("ids_file", rows, job.sources);
  outcome.text += "; ids in " + rows;
  if (job.sources == job.targets) return;
  add("targets_file", targets_path(path), job.targets);
  outcome.text += " and " + targets_path(path).string();
}

Json limit_of(const ApspCommand& command) {
  return std::isfinite(command.limit) ? Json(command.limit) : Json();
}

Outcome shape_of(const PathJob& job) {
  return {fmt::format("{} x {} distances", job.sources.size(), job.targets.size()),
          {{"sources", job.sources.size()},
           {"targets", job.targets.size()},
           {"limit", limit_of(job.command)},
           {"file", text_or_null(job.command.output)}}};
}

}  // namespace

std::string table_header(ElementType type, std::size_t rows, std::size_t columns) {
  return io::npy_header(is_integer(type) ? 'i' : 'f', bytes_of(type), rows, columns);
}

bool wants_pairs(const ApspCommand& command) {
  if (!command.predecessors.empty()) return false;
  const bool sparse_format =
      output_format(command.output) == VectorFormat::matrix_market && std::isfinite(command.limit);
  return command.pairs || command.centrality || command.output.empty() || sparse_format;
}

void require_space_for_tables(const ApspCommand& command, double entries, ElementType type) {
  if (wants_pairs(command) || !command.path.empty()) return;
  constexpr int least_text_bytes = 2;
  for (const auto& [path, bytes] :
       {std::pair(command.output, bytes_of(type)), std::pair(command.predecessors, 4)}) {
    if (path.empty()) continue;
    const double taken = command.ranks != nullptr ? distributed::partial_bytes(file_replaced_by(path)) : 0;
    require_space(path,
                  entries * (output_format(path) == VectorFormat::npy ? bytes : least_text_bytes) - taken);
  }
}

Outcome write_distances(const PathJob& job) {
  const ApspCommand& command = job.command;
  const bool pairs = wants_pairs(command);
  const bool counts_first = pairs && output_format(command.output) == VectorFormat::matrix_market;
  Runs runs(job, counts_first || (!command.output.empty() && !command.predecessors.empty()) ? 2 : 1);
  Outcome outcome = shape_of(job);
  std::vector<Output> outputs;
  const bool ranks_write = spread_of(job) != nullptr && spread_of(job)->has_tables();
  if (ranks_write) with_bar(job, [&](const Progress& progress) { spread_of(job)->write_tables(progress); });
  const auto add_rows = [&](const std::string& path, bool predecessors) {
    if (ranks_write) return;
    outputs.push_back(
        {path, [&, predecessors](const io::Sink& sink) { write_rows(job, runs, path, predecessors, sink); }});
  };
  std::uint64_t count = 0;
  if (pairs) {
    outputs.push_back({command.output, [&](const io::Sink& sink) { count = write_pairs(job, runs, sink); }});
  } else if (!command.output.empty()) {
    add_rows(command.output, false);
  }
  if (!command.output.empty()) outcome.text += ", written to " + command.output;
  if (!command.predecessors.empty()) {
    add_rows(command.predecessors, true);
    outcome.text += ", predecessors in " + command.predecessors;
    outcome.json["predecessors_file"] = command.predecessors;
  }
  add_id_files(job, ids_path(command.output).empty() ? command.predecessors : command.output, outputs,
               outcome);
  write_outputs(outputs);
  if (pairs) {
    outcome.text = fmt::format("{} pairs of {}", count, outcome.text);
    outcome.json["pairs"] = count;
  }
  return outcome;
}

Outcome find_centralities(const PathJob& job) {
  const std::vector<Centrality> each = with_bar(job, [&](const Progress& progress) {
    return std::visit([&](auto& plan) { return plan.centralities(progress); }, job.plan);
  });
  Centrality all{.eccentricity = -HUGE_VAL};
  for (const Centrality& one : each) {
    all.reached += one.reached;
    all.total += one.total;
    if (one.reached > 0) all.eccentricity = std::max(all.eccentricity, one.eccentricity);
  }
  const bool any = all.reached > 0;
  Outcome outcome = shape_of(job);
  outcome.text += fmt::format(": {} routes between different vertices", all.reached);
  if (any) outcome.text += fmt::format(", mean {:.6g}, longest {}", all.mean_distance(), all.eccentricity);
  outcome.json.update({{"routes", all.reached},
                       {"mean_distance", any ? Json(all.mean_distance()) : Json()},
                       {"longest", any ? Json(all.eccentricity) : Json()}});
  if (job.command.output.empty()) {
    if (job.command.centrality) outcome.text += "; -o FILE.csv writes each source's figures";
    return outcome;
  }
  write_output(job.command.output, [&](const io::Sink& sink) { writer_for(job, sink).centralities(each); });
  outcome.text += "; centralities written to " + job.command.output;
  return outcome;
}

Outcome find_route(const PathJob& job, std::uint32_t goal) {
  Outcome outcome;
  const auto follow = [&](const RowBlock& row) {
    const std::uint32_t* before = row.predecessors.data;
    std::vector<std::uint32_t> route;
    if (goal == job.sources[0] || before[goal] != no_predecessor) {
      for (std::uint32_t vertex = goal; vertex != no_predecessor; vertex = before[vertex])
        route.push_back(vertex);
    }
    std::ranges::reverse(route);
    std::string distance;
    io::append_distance(distance, row.distances, goal);
    outcome.text = route.empty() ? fmt::format("no route from {} to {}", job.ids.text(job.sources[0]),
                                               job.ids.text(goal))
                                 : fmt::format("distance {} in {} edges: {}", distance, route.size() - 1,
                                               list_vertices(job.ids, route));
    outcome.json = {{"distance", route.empty() ? Json() : Json::parse(distance)},
                    {"route", Json::array()},
                    {"file", text_or_null(job.command.output)}};
    for (const std::uint32_t vertex : route) {
      outcome.json["route"].push_back(job.ids.has_names() ? Json(job.ids.text(vertex))
                                                          : Json(job.ids.number(vertex)));
    }
    if (job.command.output.empty()) return;
    write_output(job.command.output,
                 [&](const io::Sink& sink) { io::write_route(job.ids, route, row.distances, sink); });
  };
  std::get<ApspPlan>(job.plan).for_each_block(follow, {.predecessors = true});
  return outcome;
}

std::string list_vertices(const io::VertexIds& ids, const std::vector<std::uint32_t>& vertices) {
  constexpr std::size_t at_each_end = 25;
  std::string text;
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    if (i == at_each_end && vertices.size() > 2 * at_each_end + 1) {
      text += fmt::format(" > ({} more)", vertices.size() - 2 * at_each_end);
      i = vertices.size() - at_each_end;
    }
    text += (i == 0 ? "" : " > ") + ids.text(vertices[i]);
  }
  return text;
}

}  // namespace warpfit::cli
