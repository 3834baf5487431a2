// Conjugate gradients in two passes an iteration, which move the fewest bytes.
//
// The product is of z, the preconditioned residual, and A p follows by the same recurrence as p, so that p
// need not be whole before the product starts. The step along p is added to x one pass late, when p is read
// anyway.
#pragma once

#include "iterate/cg_state.hpp"

namespace warpfit::WARPFIT_SIDE::cg {

template <class T>
struct Arrays {
  T* b;
  T* x;
  T* p;
  T* q;  ///< A p.
  T* r;
  T* z;              ///< The same as r, with no preconditioner.
  const T* inverse;  ///< Of the diagonal, or null.
};

template <class T>
struct NewDirection : Arrays<T> {
  static constexpr int sums = 1;

  template <class Touch>
  WARPFIT_KERNEL void reads(Touch touch) const {
    for (const T* vector : {this->p, this->x, this->z, this->q}) touch(vector);
  }

  WARPFIT_KERNEL void row(const State<T>& state, std::uint32_t i, T product, double* sum) const {
    const Arrays<T>& v = *this;
    if (state.stage == Stage::check) {
      const T b = v.b[i];
      v.q[i] = b - product;
      sum[0] += static_cast<double>(b) * b;
      return;
    }
    const T old_p = v.p[i];
    const T x = v.x[i] + static_cast<T>(state.alpha) * old_p;
    const T p = v.z[i] + static_cast<T>(state.beta) * old_p;
    const T q = product + static_cast<T>(state.beta) * v.q[i];
    v.x[i] = x;
    v.p[i] = p;
    v.q[i] = q;
    sum[0] += static_cast<double>(p) * q;
  }

  WARPFIT_KERNEL bool finish(State<T>& state, const double* totals) const {
    if (state.stage == Stage::check) state.per_b_squared = 1 / totals[0];
    if (state.stage == Stage::iterate) state.take_curvature(totals[0]);
    return true;
  }
};

template <class T>
struct NewResidual : Arrays<T> {
  static constexpr int sums = 2;

  WARPFIT_KERNEL void row(const State<T>& state, std::uint32_t i, T, double* sum) const {
    const Arrays<T>& v = *this;
    if (state.stage == Stage::publish) {
      v.z[i] = v.x[i];
      return;
    }
    const T inverse = v.inverse != nullptr ? v.inverse[i] : 1;
    const T r = state.stage == Stage::check ? v.q[i] : v.r[i] - static_cast<T>(state.alpha) * v.q[i];
    v.r[i] = r;
    if (v.inverse != nullptr) v.z[i] = inverse * r;
    if (state.stage == Stage::check) v.p[i] = v.q[i] = 0;
    sum[0] += static_cast<double>(r) * r;
    sum[1] += static_cast<double>(r) * (inverse * r);
  }

  WARPFIT_KERNEL bool finish(State<T>& state, const double* totals) const {
    if (state.stage == Stage::publish) {
      state.stage = Stage::check;
      return true;
    }
    state.beta = state.stage == Stage::check ? 0 : totals[1] / state.r_dot_z;
    state.r_dot_z = totals[1];
    return state.take_residual(totals[0]);
  }
};

}  // namespace warpfit::WARPFIT_SIDE::cg
