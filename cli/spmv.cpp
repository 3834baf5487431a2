// warpfit spmv: reads a matrix and a vector, plans the product, and runs it.
#include "warpfit/spmv.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/host_memory.hpp"
#include "figures.hpp"
#include "files.hpp"
#include "matrix_input.hpp"
#include "model/replay.hpp"
#include "output.hpp"
#include "spmv/unplanned.hpp"
#include "subcommands.hpp"
#include "summary.hpp"
#include "timing.hpp"
#include "warpfit/error.hpp"

namespace warpfit::cli {
namespace {

struct SpmvCommand : CommonOptions {
  std::string matrix;
  std::string x;  ///< Empty for all ones.
  bool transpose = false;
  bool adjoint = false;
  std::int64_t products = 0;
};

struct Inputs {
  io::Matrix matrix;  ///< Already transposed, if that was asked.
  std::optional<io::Vector> x;
};

/// Turning the coordinates round spares the plan a second layout.
void transpose(io::Matrix& matrix, bool conjugate) {
  std::swap(matrix.rows, matrix.columns);
  std::swap(matrix.row_indices, matrix.column_indices);
  if (!conjugate || !matrix.is_complex()) return;
  for (std::size_t k = 0; k < matrix.entries(); ++k) matrix.values.parts[2 * k + 1] *= -1;
}

Inputs read_inputs(const SpmvCommand& command, Summary& summary) {
  Inputs inputs{read_matrix_input(command.matrix, command.dtype, summary)};
  if (command.transpose || command.adjoint) transpose(inputs.matrix, command.adjoint);
  inputs.x = read_vector_input("x", command.x, inputs.matrix.columns, command.dtype, summary);
  return inputs;
}

/// The time of one product, with both vectors in the memory that the plan runs in.
template <class T>
double measure_product_us(const SpmvPlan<T>& plan, Span<const T> x, Span<T> y, double first_us) {
  if (plan.backend() == Backend::cpu) return measure_us(Backend::cpu, first_us, [&] { plan.multiply(x, y); });
  const Buffer device_x(x.size * sizeof(T), Memory::device);
  const Buffer device_y(y.size * sizeof(T), Memory::device);
  copy_bytes(device_x.as<T>().data, x.data, device_x.bytes());
  const OwnStream stream = own_stream();
  Workspace workspace = plan.make_workspace();
  constexpr Patience patience{.sample_us = 1000, .total_us = 3000, .samples = 3};
  return replayed_us(stream.get(), plan.explain().chosen().prediction.middle_us(), patience, [&] {
    plan.multiply(device_x.as<T>(), device_y.as<T>(), {.stream = stream.get(), .workspace = &workspace});
  });
}

/// The 2-norm, scaled so that no square overflows or vanishes.
template <class T>
double norm(const io::Storage<T>& y) {
  double largest = std::numeric_limits<double>::min();
  for (const std::complex<double> value : y) {
    largest = std::max({largest, std::abs(value.real()), std::abs(value.imag())});
  }
  const double scale = std::isinf(largest) ? 1 : largest;
  double squares = 0;
  for (const std::complex<double> value : y) squares += std::norm(value / scale);
  return scale * std::sqrt(squares);
}

/// A user who asks only for the result wants it soon. Any other wants to see how fast the product can be.
bool is_study(const SpmvCommand& command) {
  return command.output.empty() || command.explain || command.json || !command.report.empty() ||
         command.planning == Planning::measure;
}

template <class T>
void find_product(const SpmvCommand& command, const MatrixView& matrix, Span<const T> x, Span<T> y,
                  Summary& summary) {
  const auto options = plan_options<SpmvOptions>(
      command, {.products = command.products > 0 || is_study(command) ? command.products : 1});
  Stopwatch stopwatch;
  if (const auto explanation =
          is_study(command) ? std::nullopt : spmv::multiply_unplanned(matrix, options, x, y.data)) {
    if (wants_summary(command)) summary.add_plan(*explanation, Backend::cpu, 0, stopwatch.lap_us());
    return;
  }
  const SpmvPlan<T> plan(matrix, options);
  const double planning_us = stopwatch.lap_us();
  plan.multiply(x, y);
  if (!wants_summary(command)) return;
  summary.add_plan(plan.explain(), plan.backend(), planning_us,
                   measure_product_us<T>(plan, x, y, stopwatch.lap_us()));
}

template <class T>
void multiply(const SpmvCommand& command, const Inputs& inputs, const std::string& dtype, Summary& summary) {
  const io::Matrix& matrix = inputs.matrix;
  constexpr std::size_t planning_bytes_per_row = 24;  // Offsets and orders, even for an empty row.
  require_host_memory(
      static_cast<double>(matrix.rows * planning_bytes_per_row + (matrix.rows + matrix.columns) * sizeof(T)),
      fmt::format("{}:{}: a product of {} x {}", input_name(command.matrix), matrix.size_line, matrix.rows,
                  matrix.columns));
  summary.add_figures([&] { return draw_matrix(matrix); });
  if (command.card) {
    return summary.add_forecast(
        forecast_spmv(*command.card, matrix.view(), element_type<T>(),
                      plan_options<SpmvOptions>(command, {.products = command.products})));
  }
  const io::Storage<T> x = values_or_ones<T>(inputs.x, matrix.columns);
  io::Storage<T> y(matrix.rows);
  find_product<T>(command, matrix.view(), x, y, summary);
  if (wants_summary(command)) {
    const char* product = command.adjoint ? "A^H x" : command.transpose ? "A^T x" : "A x";
    const double y_norm = norm(y);
    summary.add("y",
                fmt::format("{} in {}: length {}, 2-norm {:.7g}{}", product, dtype, y.size(), y_norm,
                            command.output.empty() ? "" : ", written to " + command.output),
                {{"product", product},
                 {"dtype", dtype},
                 {"length", y.size()},
                 {"norm", y_norm},
                 {"file", text_or_null(command.output)}});
  }
  if (const auto format = output_format(command.output)) {
    write_output(command.output, [&](const io::Sink& sink) { io::write_vector(y, *format, sink); });
  }
}

void run(const SpmvCommand& command) {
  // y may replace x, as in an iteration.
  check_files(command, {command.matrix, command.x != "-" && command.x == command.output ? "" : command.x});
  const CudaStart cuda_start(command.backend);
  Summary summary(command, "spmv", "one product");
  const Inputs inputs = read_inputs(command, summary);
  cuda_start.wait();

  const bool is_complex = inputs.matrix.is_complex() || (inputs.x && inputs.x->values.is_complex);
  const std::string dtype = !command.dtype.empty() ? command.dtype : is_complex ? "c128" : "f64";
  if (dtype == "f64") multiply<double>(command, inputs, dtype, summary);
  if (dtype == "f32") multiply<float>(command, inputs, dtype, summary);
  if (dtype == "c128") multiply<std::complex<double>>(command, inputs, dtype, summary);
  if (dtype == "c64") multiply<std::complex<float>>(command, inputs, dtype, summary);
  if (wants_summary(command)) summary.print();
}

}  // namespace

void add_spmv(Grammar& parent) {
  auto [grammar, command] = parent.subcommand("spmv", "Multiply a sparse matrix by a vector", run);
  add_matrix(grammar, command.matrix);
  grammar.file("--x", command.x, "The vector, as .npy, .mtx or text; all ones unless given");
  const Option transpose = grammar.flag("--transpose", command.transpose, "Multiply by the transpose");
  grammar.flag("--adjoint", command.adjoint, "Multiply by the conjugate transpose").excludes({transpose});
  grammar.integer("--products", command.products,
                  "Plan for this many products; unless given, one for a plain -o, else many", 1);
  add_common_options(grammar, command, {"f64", "f32", "c128", "c64"});
}

}  // namespace warpfit::cli
