// Times an iteration of conjugate gradients or PageRank beside cuSPARSE and cuBLAS, and prints a table.
#include <fmt/format.h>

#include <cmath>

#include "common/command.hpp"
#include "gpu/race.hpp"
#include "iterate/peers.hpp"
#include "warpfit/iterate.hpp"

namespace warpfit::bench {
namespace {

using Solve = std::function<Convergence(const Stopping&)>;

struct Options {
  CommonOptions common;
  std::string method = "cg";
  std::size_t sweep = 0;
  std::vector<std::string> candidates;
};

/// The difference between a longer run and a shorter one, which share all that is not an iteration.
double iteration_us(const Gpu& gpu, const Solve& solve, std::int64_t iterations) {
  const auto run_us = [&](std::int64_t count) {
    return settled_us([&] {
      return wall_us(gpu, [&] {
        try {
          solve({.tolerance = 0, .most_iterations = count});
        } catch (const ConvergenceError& stopped) {
          if (stopped.convergence.iterations != count) throw;
        }
      });
    });
  };
  const std::int64_t many = std::min<std::int64_t>(iterations, 400);
  const std::int64_t few = std::max<std::int64_t>(many / 5, 1);
  return (run_us(many) - run_us(few)) / static_cast<double>(many - few);
}

struct Planned {
  Solve solve;
  Explanation explanation;
};

/// A graph's name goes on with that of its product.
std::string name_of(const Explanation& explanation) {
  const std::string& name = explanation.chosen().name;
  return name == "graph" ? name + " " + explanation.layout.substr(0, explanation.layout.find(':')) : name;
}

/// Returns the ratio, or nothing if the method does not suit the matrix.
std::optional<double> measure(const Gpu& gpu, const Input& input, const Options& options) {
  const std::shared_ptr<const Csr> host = input.make();
  if (host->rows != host->columns) return std::nullopt;
  const DeviceCsr matrix(gpu, *host, ElementType::f64);
  const HostArray<double> b(host->rows, [](std::size_t i) { return std::sin(static_cast<double>(i * i)); });
  const DeviceMemory device_b = gpu.upload<double>(b), device_x = allocate(b.size() * sizeof(double));
  const auto span = [&](const DeviceMemory& memory) {
    return on_device(static_cast<double*>(memory.get()), b.size());
  };
  const bool ranks = options.method == "pagerank", jacobi = options.method == "jacobi";
  const auto plan = [&](const std::string& candidate) -> Planned {
    const MatrixView view = matrix.view();
    if (ranks) {
      const auto made =
          std::make_shared<PageRankPlan<double>>(adjacency(view.rows, view.row_indices, view.column_indices),
                                                 PageRankOptions{Backend::cuda, gpu.stream(), candidate});
      return {[&, made](const Stopping& stopping) {
                return made->rank(span(device_x), {.stopping = stopping, .stream = gpu.stream()});
              },
              made->explain()};
    }
    const auto made =
        std::make_shared<CgPlan<double>>(view, CgOptions{Backend::cuda, gpu.stream(), jacobi, candidate});
    return {[&, made](const Stopping& stopping) {
              return made->solve(span(device_b), span(device_x),
                                 {.stopping = stopping, .stream = gpu.stream()});
            },
            made->explain()};
  };

  Planned planned;
  Convergence found;
  std::string solution;
  try {
    planned = plan("");
    solution = fmt::format("{:.2f}",
                           wall_us(gpu, [&] { found = plan("").solve({.most_iterations = 20'000}); }) / 1e3);
  } catch (const InputError&) {
    return std::nullopt;
  } catch (const ConvergenceError& failure) {
    if (std::string_view(failure.what()).starts_with("breakdown")) return std::nullopt;
    found = failure.convergence;
    solution = "none";
  }
  if (found.iterations < checked_iterations) return std::nullopt;
  const double expected = found.history[checked_iterations - 1];
  const PeerTime peer = ranks ? time_peer_pagerank(gpu, *host, PageRankRun().damping, expected)
                              : time_peer_cg(gpu, *host, {b.begin(), b.size()}, jacobi, expected);
  const double us = iteration_us(gpu, planned.solve, found.iterations);
  fmt::print("| {}{} | {:.2f} | {:.1f} | {:.2f} | {} | {} | {} | {} |\n", input.name,
             input.held_out ? " (held out)" : "", us, peer.us, peer.us / us, found.iterations, solution,
             name_of(planned.explanation), peer.name);
  const std::vector<PricedCandidate>& candidates = planned.explanation.candidates;
  for (const PricedCandidate& other :
       std::span(candidates).first(std::min(options.sweep, candidates.size()))) {
    fmt::print("| | {:.2f} | | | | | {}, predicted {:.2f} | |\n",
               iteration_us(gpu, plan(other.name).solve, found.iterations), other.name,
               other.prediction.middle_us());
  }
  for (const std::string& name : options.candidates) {
    try {
      const Planned other = plan(name);
      fmt::print("| | {:.2f} | | | | | {} | |\n", iteration_us(gpu, other.solve, found.iterations),
                 name_of(other.explanation));
    } catch (const InputError&) {
      fmt::print("| | | | | | | {} declines | |\n", name);
    }
  }
  std::fflush(stdout);
  return peer.us / us;
}

bool work(const Options& options) {
  const Gpu gpu;
  fmt::print(
      "{}, {}\n\n| Input | Iteration, us | Peer, us | Ratio | Iterations | Solution, with planning, ms | "
      "Plan | Peer |\n|---|---|---|---|---|---|---|---|\n",
      gpu.facts().name, options.method);
  double logarithms = 0;
  int count = 0;
  for (const Input& input : select_inputs(options.common.selection)) {
    if (const std::optional<double> ratio = measure(gpu, input, options)) {
      logarithms += std::log(*ratio);
      ++count;
    }
  }
  fmt::print("\nGeometric mean of {}: {:.2f}\n", count, std::exp(logarithms / count));
  return count > 0;
}

}  // namespace
}  // namespace warpfit::bench

int main(int argc, char** argv) {
  using namespace warpfit::bench;
  Options options;
  const auto add_options = [&](CLI::App& app) {
    for (const char* unused : {"--dtype", "--output"}) app.remove_option(app.get_option(unused));
    app.footer("Matrices that the method refuses, or on which it breaks down, are left out.");
    app.add_option("--method", options.method, "jacobi is conjugate gradients with that preconditioner")
        ->check(CLI::IsMember({"cg", "jacobi", "pagerank"}))
        ->capture_default_str();
    app.add_option("--sweep", options.sweep, "Also time so many of the planner's candidates");
    app.add_option("--candidates", options.candidates, "Also time these")->delimiter(',');
  };
  return Program{"Times whole iterations in f64 beside cuSPARSE and cuBLAS.", options.common, add_options,
                 [&] { return work(options); }}
      .run(argc, argv);
}
