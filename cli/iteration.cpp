#include "iteration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "figures.hpp"
#include "io/numbers.hpp"
#include "output.hpp"
#include "progress.hpp"

namespace warpfit::cli {
namespace {

constexpr std::int64_t bar_steps = 1000;

/// The share of the digits that are gained, or of the iterations that are spent.
double share_done(const Convergence& so_far, const IterationOptions& options, double usual_tolerance) {
  const double digits = std::log(so_far.residual) / std::log(options.tolerance.value_or(usual_tolerance));
  const double spent = options.most_iterations ? static_cast<double>(so_far.iterations) /
                                                     static_cast<double>(*options.most_iterations)
                                               : 0;
  return std::fmin(std::fmax(digits, spent), 0.99);
}

void write_history(const std::string& path, const Convergence& convergence) {
  if (const auto format = output_format(path)) {
    write_output(path, [&](const io::Sink& sink) { io::write_vector(convergence.history, *format, sink); });
  }
}

Convergence watch(const IterationOptions& options, double usual_tolerance,
                  const std::function<Convergence(const Stopping&)>& run) {
  ProgressBar bar(bar_steps, false);
  std::int64_t shown = 0;
  const auto show = [&](const Convergence& so_far) {
    const auto done = std::max<std::int64_t>(
        {shown, 1, std::lround(bar_steps * share_done(so_far, options, usual_tolerance))});
    bar.advance(done - std::exchange(shown, done));
  };
  return run({options.tolerance, options.most_iterations, show});
}

}  // namespace

void add_iteration_options(Grammar& grammar, IterationOptions& options) {
  grammar.real("--tolerance", options.tolerance, "The residual to reach").check([](const std::string& word) {
    return io::to_real(word).value_or(-1) >= 0 ? "" : "'" + word + "' is not a number of at least 0";
  });
  grammar.integer("--max-iterations", options.most_iterations, "Fail after so many", 1);
  add_result_file(grammar, "--history", options.history,
                  "Write the residual of each iteration, even on failure")
      .check([](const std::string& path) { return path == "-" ? "the history needs a file" : ""; });
  add_common_options(grammar, options, {"f64", "f32"});
}

void iterate(const IterationOptions& options, const Explanation& explanation, Backend backend,
             double planning_us, double usual_tolerance,
             const std::function<Convergence(const Stopping&)>& run, Summary& summary) {
  Stopwatch stopwatch;
  double run_us = 0;
  const auto record = [&](const Convergence& convergence) {
    run_us = stopwatch.lap_us();
    write_history(options.history, convergence);
    summary.add_plan(explanation, backend, planning_us,
                     run_us / static_cast<double>(std::max<std::int64_t>(convergence.iterations, 1)));
    summary.add_figures(
        [&] { return draw_convergence(convergence.history, options.tolerance.value_or(usual_tolerance)); });
  };
  Convergence convergence;
  try {
    convergence = watch(options, usual_tolerance, run);
  } catch (const ConvergenceError& failure) {
    record(failure.convergence);
    summary.add("failed", failure.what(), failure.what());
    summary.write_report();
    throw;
  }
  record(convergence);
  summary.add("result",
              fmt::format("converged in {} iterations and {}: residual {:.3g}{}", convergence.iterations,
                          format_time(run_us), convergence.residual,
                          options.output.empty() ? "" : ", written to " + options.output),
              {{"iterations", convergence.iterations},
               {"residual", convergence.residual},
               {"run_us", run_us},
               {"file", text_or_null(options.output)},
               {"history", convergence.history}});
}

}  // namespace warpfit::cli
