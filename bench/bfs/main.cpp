// Times breadth-first search through the public interface, and prints a table. Every result is validated
// first.
#include <fmt/format.h>

#include <filesystem>

#include "bfs/graphs.hpp"
#include "common/command.hpp"
#include "common/timing.hpp"
#include "inputs/random.hpp"
#include "warpfit/bfs.hpp"

namespace warpfit::bench {
namespace {

using Numbers = std::vector<std::uint32_t>;

struct Options {
  std::vector<std::string> graphs;
  std::vector<std::string> candidates{""};
  int sources = 16;
  bool on_cpu = false;
};

/// Vertices with an edge, as in Graph500.
Numbers random_sources(const SearchInput& graph, int count) {
  std::vector<bool> has_edge(graph.vertices, count == 0);
  for (std::size_t edge = 0; edge < graph.from.size() && count > 0; ++edge) {
    if (graph.from[edge] != graph.to[edge]) has_edge[graph.from[edge]] = has_edge[graph.to[edge]] = true;
  }
  has_edge[graph.source] = true;
  Numbers sources;
  for (std::uint64_t draw = 0; std::ssize(sources) < count; ++draw) {
    if (const auto vertex = random_bits(draw) % graph.vertices; has_edge[vertex]) sources.push_back(vertex);
  }
  return sources;
}

class Trial {
 public:
  Trial(const SearchInput& graph, const BfsPlan& plan, Memory memory)
      : graph_(graph),
        plan_(plan),
        levels_(graph.vertices * sizeof(std::uint32_t), memory),
        parents_(levels_.bytes(), memory) {}

  /// Returns the number of levels.
  std::uint32_t check(std::uint32_t source) const {
    const Numbers poison(graph_.vertices, 1);
    const auto result = [&](const Buffer& buffer, bool with_parents) {
      Numbers numbers = poison;
      copy_bytes(buffer.as<char>().data, poison.data(), buffer.bytes());
      search(source, with_parents);
      copy_bytes(numbers.data(), buffer.as<char>().data, buffer.bytes());
      return numbers;
    };
    const Numbers levels = result(levels_, false);
    validate(graph_, source, levels, result(parents_, true));
    return std::ranges::max(levels, {}, [](std::uint32_t level) { return level + 1; }) + 1;
  }

  /// The mean of searches queued one after another, with one wait at the end.
  [[nodiscard]] double time_ms(std::uint32_t source, bool with_parents, int runs) const {
    const auto batch = [&] {
      for (int run = 0; run < runs; ++run) search(source, with_parents);
      if (plan_.backend() == Backend::cuda) synchronize();
    };
    return settled_us([&] { return elapsed_us(batch); }) / runs / 1e3;
  }

 private:
  void search(std::uint32_t source, bool with_parents) const {
    plan_.search(std::array{source}, levels_.as<std::uint32_t>(),
                 {.parents = with_parents ? parents_.as<std::uint32_t>() : Span<std::uint32_t>()});
  }

  const SearchInput& graph_;
  const BfsPlan& plan_;
  Buffer levels_;
  Buffer parents_;
};

Buffer copy_to(Memory memory, const io::Storage<std::uint32_t>& numbers) {
  Buffer buffer(numbers.size() * sizeof numbers[0], memory);
  copy_bytes(buffer.as<char>().data, numbers.data(), buffer.bytes());
  return buffer;
}

void measure(const std::string& name, const Options& options) {
  const Memory memory = options.on_cpu ? Memory::host : Memory::device;
  const SearchInput graph = search_input(name);
  const Numbers sources = random_sources(graph, options.sources);
  const Buffer from = copy_to(memory, graph.from);
  const Buffer to = copy_to(memory, graph.to);
  const GraphView view =
      edge_list(graph.vertices, from.as<std::uint32_t>(), to.as<std::uint32_t>(), Direction::undirected);
  for (const std::string& candidate : options.candidates) {
    std::unique_ptr<BfsPlan> plan;
    const double planning_us = elapsed_us([&] {
      plan = std::make_unique<BfsPlan>(
          view, BfsOptions{.backend = options.on_cpu ? Backend::cpu : Backend::cuda, .candidate = candidate});
    });
    const Trial trial(graph, *plan, memory);
    const std::uint32_t levels = trial.check(graph.source);
    const double alone_ms = trial.time_ms(graph.source, false, 1);
    const int runs = std::clamp(static_cast<int>(2 / alone_ms), 1, 20);
    std::vector<double> others;
    for (const std::uint32_t source : sources) {
      trial.check(source);
      others.push_back(trial.time_ms(source, false, runs));
    }
    fmt::print("| {} | {} | {:.3f} | {:.3f} | {:.3f} | {} | {:.1f} | {} |\n",
               std::filesystem::path(name).filename().string(), levels,
               trial.time_ms(graph.source, false, runs), alone_ms, trial.time_ms(graph.source, true, runs),
               others.empty() ? "" : fmt::format("{:.3f}, {:.3f}", median(others), std::ranges::max(others)),
               planning_us / 1e3, plan->explain().chosen().name);
    std::fflush(stdout);
  }
}

void add_options(CLI::App& app, Options& options) {
  app.add_option("graphs", options.graphs,
                 "Files, or kronecker:SCALE, uniform:SCALE, grid:SCALE, path:SCALE, star:SCALE")
      ->required();
  add_list(app, "--candidates", options.candidates,
           "The first words of each candidate to time, with commas between them")
      ->allow_extra_args(false);
  app.add_option("--sources", options.sources, "How many random sources to try")->capture_default_str();
  app.add_flag("--cpu", options.on_cpu, "Search on the CPU");
}

bool measure_all(const Options& options) {
  // The first plan of a process also loads its kernels.
  const BfsPlan first(edge_list(3, std::array{1U, 0U}, std::array{2U, 1U}),
                      {.backend = options.on_cpu ? Backend::cpu : Backend::cuda});
  fmt::print("{}\n\n", first.explain().device);
  fmt::print(
      "| Graph | Levels | Search | With a wait | With parents | Random sources: median, worst | Planning | "
      "Plan |\n"
      "|---|---|---|---|---|---|---|---|\n");
  for (const std::string& name : options.graphs) measure(name, options);
  return true;
}

}  // namespace
}  // namespace warpfit::bench

int main(int argc, char** argv) {
  using namespace warpfit::bench;
  Options options;
  return run_command(
      argc, argv, "Times breadth-first search on undirected graphs, in milliseconds.",
      [&](CLI::App& app) { add_options(app, options); }, [&] { return measure_all(options); });
}
