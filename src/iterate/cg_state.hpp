// What both forms of conjugate gradients keep between passes, and when they end.
//
// When the recurrence's residual is small enough, the same passes publish x as the vector to multiply, and
// check the true residual. If that is still too large, the method starts again from it, for as long as that
// helps.
#pragma once

#include <cmath>
#include <limits>

#include "iterate/converge.hpp"

namespace warpfit::WARPFIT_SIDE::cg {

enum class Stage : std::uint8_t { check, iterate, publish };

template <class T>
struct State : Record {
  Stage stage;
  bool broke_down = false;
  bool has_direction = false;
  double alpha = 0;
  double beta = 0;
  double r_dot_z = 0;
  double per_b_squared = 0;
  double aim = 0;  ///< For the recurrence's residual, before the true one is found.
  double last_residual = HUGE_VAL;

  /// Returns whether the loop goes on.
  WARPFIT_KERNEL bool take_residual(double r_dot_r) {
    residual = std::sqrt(r_dot_r * per_b_squared);
    if (!std::isfinite(residual)) return end(Ending::not_finite);
    if (stage == Stage::check) return restart();
    note(residual);
    if (residual <= aim || iterations >= most_iterations) stage = Stage::publish;
    return true;
  }

  /// The recurrence for A p may have drifted, so a fresh start decides whether the matrix is to blame.
  WARPFIT_KERNEL void take_curvature(double p_dot_q) {
    alpha = r_dot_z / p_dot_q;
    broke_down = p_dot_q <= 0;
    if (broke_down) stage = Stage::publish;
  }

  /// The residual is the true one.
  WARPFIT_KERNEL bool restart() {
    constexpr double least_gain = 0.7;
    constexpr double beyond_rounding = std::numeric_limits<T>::epsilon() / 100;
    if (residual <= tolerance) return end(Ending::converged);
    if (iterations >= most_iterations) return end(Ending::limit);
    if (residual > least_gain * last_residual) return end(broke_down ? Ending::breakdown : Ending::stalled);
    aim = std::fmin(std::fmax(tolerance, beyond_rounding), residual / 4);
    last_residual = residual;
    alpha = 0;
    stage = Stage::iterate;
    return true;
  }
};

}  // namespace warpfit::WARPFIT_SIDE::cg
