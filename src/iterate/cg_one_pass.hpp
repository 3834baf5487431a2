// Conjugate gradients in one pass an iteration, for where the barrier costs more than the work: the pipelined
// predict-and-recompute form (Chen and Carson, 2020).
//
// With D the preconditioner, it keeps z = r / D and m = A p / D, and multiplies both before alpha is known.
// The new z's product then follows from the two. The sums that give alpha also predict the next r z, and so
// beta. Each pass finds A z and r z afresh, so that no prediction's error builds up.
#pragma once

#include "iterate/cg_state.hpp"

namespace warpfit::WARPFIT_SIDE::cg {

template <class T>
struct WholeIteration {
  enum : std::uint8_t { r_dot_r, r_dot_z, p_dot_q, z_dot_q, m_dot_q, b_dot_b = p_dot_q };
  static constexpr int sums = 5;

  WARPFIT_KERNEL void row(const State<T>& state, std::uint32_t i, Pair<T> product, double* sum) const {
    if (state.stage != Stage::iterate) return check_row(state, i, product.first, sum);
    const auto alpha = static_cast<T>(state.alpha);
    const auto beta = static_cast<T>(state.beta);
    const auto [old_z, old_m] = old_pairs[i];
    const T old_p = p[i];
    const double d = diagonal[i];
    const T z = old_z - alpha * old_m;
    const T m = inverse[i] * (product.first - alpha * product.second) + beta * old_m;
    const T direction = z + beta * old_p;
    x[i] += alpha * old_p;
    p[i] = direction;
    pairs[i] = {z, m};
    const double r = d * z;
    const double q = d * m;
    sum[r_dot_r] += r * r;
    sum[r_dot_z] += r * z;
    sum[p_dot_q] += q * direction;
    sum[z_dot_q] += q * z;
    sum[m_dot_q] += q * m;
  }

  WARPFIT_KERNEL void check_row(const State<T>& state, std::uint32_t i, T product, double* sum) const {
    if (state.stage == Stage::publish) {
      pairs[i] = {x[i], 0};
      return;
    }
    const T r = b[i] - product;
    sum[r_dot_r] += static_cast<double>(r) * r;
    sum[b_dot_b] += static_cast<double>(b[i]) * b[i];
    pairs[i] = {inverse[i] * r, 0};
    p[i] = 0;
  }

  WARPFIT_KERNEL bool finish(State<T>& state, const double* totals) const {
    if (state.stage == Stage::publish) {
      state.stage = Stage::check;
      return true;
    }
    if (state.stage == Stage::check) {
      state.per_b_squared = 1 / totals[b_dot_b];
      state.beta = 0;
      state.has_direction = false;
      return state.take_residual(totals[r_dot_r]);
    }
    if (state.has_direction && !state.take_residual(totals[r_dot_r])) return false;
    if (state.stage != Stage::iterate) return true;
    state.has_direction = true;
    state.r_dot_z = totals[r_dot_z];
    state.take_curvature(totals[p_dot_q]);
    state.beta = std::fmax(0.0, 1 + (state.alpha * totals[m_dot_q] - 2 * totals[z_dot_q]) / totals[p_dot_q]);
    return true;
  }

  const T* b;
  T* x;
  T* p;
  const T* diagonal;
  const T* inverse;
  const Pair<T>* old_pairs;  ///< Of z and m.
  Pair<T>* pairs;
};

}  // namespace warpfit::WARPFIT_SIDE::cg
