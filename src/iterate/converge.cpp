#include "iterate/converge.hpp"

#include <cmath>
#include <numeric>

#include "core/convert.hpp"
#include "core/words.hpp"

namespace warpfit {

Convergence judged(Convergence convergence, Ending ending, const Stopping& stopping, Tolerances defaults) {
  const bool settles =
      ending == Ending::stalled && !stopping.tolerance && convergence.residual <= defaults.enough;
  if (ending == Ending::converged || settles) return convergence;
  const std::string after =
      join("after ", convergence.iterations, convergence.iterations == 1 ? " iteration" : " iterations");
  const std::string gap = join("the residual is ", convergence.residual, ", and the tolerance ",
                               stopping.tolerance.value_or(defaults.aim));
  std::string message = "no convergence " + after + ", which is the limit: " + gap;
  if (ending == Ending::not_finite) message = "a NaN or an infinity arose " + after;
  if (ending == Ending::breakdown)
    message = "breakdown " + after +
              ": the matrix is not positive definite, or too nearly singular for this precision";
  if (ending == Ending::stalled)
    message = "no convergence " + after + ", where rounding stopped all progress: " + gap;
  throw ConvergenceError(message, std::move(convergence));
}

std::vector<double> normalized(Array given, const std::string& name, Stream stream) {
  on_cpu::Converter converter{stream, {}};
  const auto* numbers = static_cast<const double*>(converter.values(given, ElementType::f64));
  std::vector<double> chances(numbers, numbers + given.size);
  const auto wrong =
      std::ranges::find_if(chances, [](double each) { return !std::isfinite(each) || each < 0; });
  if (wrong != chances.end()) {
    throw InputError(join("the ", name, " must be finite and at least 0, but that of vertex ",
                          wrong - chances.begin(), ", counted from 0, is ", *wrong));
  }
  const long double total = std::accumulate(chances.begin(), chances.end(), 0.0L);
  if (total == 0) throw InputError("the " + name + " must not be all zero");
  for (double& each : chances) each = static_cast<double>(each / total);
  return chances;
}

}  // namespace warpfit
