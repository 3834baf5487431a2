// warpfit solve: conjugate gradients on a matrix from a file.
#include <fmt/format.h>

#include "core/host_memory.hpp"
#include "figures.hpp"
#include "files.hpp"
#include "io/text.hpp"
#include "iteration.hpp"
#include "matrix_input.hpp"
#include "output.hpp"
#include "subcommands.hpp"

namespace warpfit::cli {
namespace {

struct SolveCommand : IterationOptions {
  std::string matrix;
  std::string b;      ///< Empty for all ones.
  std::string guess;  ///< Empty for zeros.
  bool jacobi = false;
};

void require_real(const io::Values& values, const std::string& path) {
  if (values.is_complex)
    throw InputError(input_name(path) + ": the values are complex, and solve takes real ones");
}

template <class T>
void solve(const SolveCommand& command) {
  const CudaStart cuda_start(command.backend);
  Summary summary(command, "solve", "one iteration");
  const std::string fits = sizeof(T) == 4 ? "c64" : "";  // Complex values get a refusal of their own.
  const io::Matrix matrix = read_matrix_input(command.matrix, fits, summary);
  require_real(matrix.values, command.matrix);
  constexpr double bytes_per_row = 24 + 10 * sizeof(T);
  require_host_memory(
      bytes_per_row * static_cast<double>(matrix.rows),
      fmt::format("{}:{}: a system of {} rows", input_name(command.matrix), matrix.size_line, matrix.rows));
  summary.add_figures([&] { return draw_matrix(matrix); });
  const auto read_vector = [&](const std::string& key, const std::string& path) {
    const std::optional<io::Vector> vector = read_vector_input(key, path, matrix.rows, fits, summary);
    if (vector) require_real(vector->values, path);
    return values_or_ones<T>(vector, matrix.rows);
  };
  const io::Storage<T> b = read_vector("b", command.b);
  const io::Storage<T> guess = command.guess.empty() ? io::Storage<T>() : read_vector("guess", command.guess);
  if (command.card) {
    summary.add_forecast(io::with_name(input_name(command.matrix), [&] {
      return forecast_cg(*command.card, matrix.view(), element_type<T>(),
                         plan_options<CgOptions>(command, {.jacobi = command.jacobi}));
    }));
    return summary.print();
  }
  cuda_start.wait();

  Stopwatch stopwatch;
  const CgPlan<T> plan = io::with_name(input_name(command.matrix), [&] {
    return CgPlan<T>(matrix.view(), plan_options<CgOptions>(command, {.jacobi = command.jacobi, .runs = 1}));
  });
  const double planning_us = stopwatch.lap_us();
  io::Storage<T> x(matrix.rows);
  const auto run = [&](const Stopping& stopping) { return plan.solve(b, x, {guess, stopping}); };
  iterate(command, plan.explain(), plan.backend(), planning_us, cg_tolerances<T>.aim, run, summary);
  if (const auto format = output_format(command.output)) {
    write_output(command.output, [&](const io::Sink& sink) { io::write_vector(x, *format, sink); });
  }
  if (wants_summary(command)) summary.print();
}

void run(const SolveCommand& command) {
  check_files(command, {command.matrix, command.b, command.guess}, {command.history});
  command.dtype == "f32" ? solve<float>(command) : solve<double>(command);
}

}  // namespace

void add_solve(Grammar& parent) {
  auto [grammar, command] = parent.subcommand(
      "solve", "Solve A x = b by conjugate gradients; A is symmetric positive definite", run);
  add_matrix(grammar, command.matrix);
  grammar.file("--b", command.b, "The right-hand side, as .npy, .mtx or text; all ones unless given");
  grammar.file("--guess", command.guess, "Where to start; zero unless given");
  grammar.flag("--jacobi", command.jacobi, "Precondition with the diagonal");
  add_iteration_options(grammar, command);
}

}  // namespace warpfit::cli
