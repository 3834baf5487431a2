#include "spmv/forecast.hpp"

#include "model/forecasting.hpp"
#include "spmv/engine.hpp"
#include "spmv/problem.hpp"

namespace warpfit {

double on_cpu::planning_bytes(const MatrixView& matrix, const CsrView& csr) {
  constexpr double bytes_per_row = 16;  // Its offset, and what a builder notes of it.
  const bool sorts = csr.origin != nullptr;
  const int bytes_per_entry = (csr.column != matrix.column_indices.data ? 4 : 0) +
                              (csr.values != matrix.values.data ? bytes_of(csr.type) : 0) + (sorts ? 4 : 0);
  return input_bytes(matrix) + bytes_per_row * static_cast<double>(csr.rows) +
         bytes_per_entry * static_cast<double>(csr.entries);
}

Forecast forecast_spmv(const DeviceProfile& card, const MatrixView& matrix, ElementType type,
                       const SpmvOptions& options) {
  if (is_integer(type)) throw InputError("a product is of real or complex numbers");
  spmv::check_options(options);
  const Profile& profile = gpu_of(card);
  double held_bytes = 0;
  double peak_bytes = 0;
  const auto explained = [&](bool transpose) {
    const on_cpu::Csr csr = on_cpu::validated_csr(options.stream, matrix, type, transpose);
    const on_cpu::Problem problem = on_cpu::problem_of(csr, profile, options);
    Explanation explanation{.features = problem.features.named(csr)};
    choose(profile, on_cpu::offered(problem, options), {options.products, options.candidate}, explanation);
    held_bytes += explanation.chosen().bytes;
    peak_bytes = std::max(peak_bytes, held_bytes + on_cpu::planning_bytes(matrix, csr));
    return explanation;
  };
  Explanation explanation = explained(false);
  if (options.transposed) explained(true);
  const double vector_bytes = static_cast<double>(matrix.rows + matrix.columns) * bytes_of(type) *
                              static_cast<double>(options.row_major_vectors);
  return forecast_of(profile, std::move(explanation), std::max(peak_bytes, held_bytes + vector_bytes));
}

}  // namespace warpfit
