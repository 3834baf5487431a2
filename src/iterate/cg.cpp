// Conjugate gradients (Hestenes and Stiefel, 1952) in two passes an iteration.
//
// The product is of z, the preconditioned residual, and A p follows by the same recurrence as p, so that p
// need not be whole before the product starts. The step along p is added to x one pass late, when p is read
// anyway.
//
// When the recurrence's residual is small enough, the same two passes put x in the place of z and find the
// true one. If that is still too large, the method starts again from it, for as long as that helps.
#include <bit>
#include <cmath>

#include "core/convert.hpp"
#include "iterate/converge.hpp"
#include "iterate/symmetry.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace cg {
namespace {

enum class Stage : std::uint8_t { check, iterate, publish };

struct State : Record {
  Stage stage = Stage::check;
  bool broke_down = false;
  double alpha = 0;
  double beta = 0;
  double r_dot_z = 0;
  double per_b_squared = 0;
  double aim = 0;  ///< For the recurrence's residual, before the true one is found.
  double last_residual = HUGE_VAL;
};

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

  WARPFIT_KERNEL void row(const State& state, std::uint32_t i, T product, double* sum) const {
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

  WARPFIT_KERNEL bool finish(State& state, const double* totals) const {
    if (state.stage == Stage::check) state.per_b_squared = 1 / totals[0];
    if (state.stage != Stage::iterate) return true;
    state.alpha = state.r_dot_z / totals[0];
    // The recurrence for A p may have drifted, so a fresh start decides whether the matrix is to blame.
    state.broke_down = totals[0] <= 0;
    if (state.broke_down) state.stage = Stage::publish;
    return true;
  }
};

template <class T>
struct NewResidual : Arrays<T> {
  static constexpr int sums = 2;

  template <class Touch>
  WARPFIT_KERNEL void reads(Touch touch) const {
    touch(this->r);
    touch(this->q);
    touch(this->inverse);
  }

  WARPFIT_KERNEL void row(const State& state, std::uint32_t i, T, double* sum) const {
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

  WARPFIT_KERNEL bool finish(State& state, const double* totals) const {
    if (state.stage == Stage::publish) {
      state.stage = Stage::check;
      return true;
    }
    state.residual = std::sqrt(totals[0] * state.per_b_squared);
    state.beta = state.stage == Stage::check ? 0 : totals[1] / state.r_dot_z;
    state.r_dot_z = totals[1];
    if (!std::isfinite(state.residual)) return state.end(Ending::not_finite);
    if (state.stage == Stage::check) return restart(state);
    state.note(state.residual);
    if (state.residual <= state.aim || state.iterations >= state.most_iterations)
      state.stage = Stage::publish;
    return true;
  }

  /// The residual is the true one.
  WARPFIT_KERNEL static bool restart(State& state) {
    constexpr double least_gain = 0.7;
    constexpr double beyond_rounding = std::numeric_limits<T>::epsilon() / 100;
    if (state.residual <= state.tolerance) return state.end(Ending::converged);
    if (state.iterations >= state.most_iterations) return state.end(Ending::limit);
    if (state.residual > least_gain * state.last_residual)
      return state.end(state.broke_down ? Ending::breakdown : Ending::stalled);
    state.aim = std::fmin(std::fmax(state.tolerance, beyond_rounding), state.residual / 4);
    state.last_residual = state.residual;
    state.alpha = 0;
    state.stage = Stage::iterate;
    return true;
  }
};

template <class T>
void require_finite(Stream stream, const T* vector, std::int64_t size, const char* name) {
  const auto wrong =
      find_first(stream, size, [=] WARPFIT_KERNEL(std::int64_t i) { return !std::isfinite(vector[i]); });
  if (!wrong) return;
  throw InputError(name + (" is " + std::to_string(read(stream, vector + *wrong))) + " at place " +
                   std::to_string(*wrong) + ", counted from 0");
}

template <class T>
double largest_of(Stream stream, const T* vector, std::int64_t size) {
  const Temporary<std::uint64_t> bits(stream, 1);
  std::uint64_t* most = bits.data();
  fill(stream, most, 0, sizeof *most);
  for_each_chunk(stream, size, [=] WARPFIT_KERNEL(std::int64_t begin, std::int64_t end) {
    double largest = 0;
    for (std::int64_t i = begin; i < end; ++i) largest = std::fmax(largest, std::abs(vector[i]));
    atomic_max(most, std::bit_cast<std::uint64_t>(largest));
  });
  return std::bit_cast<double>(read(stream, most));
}

/// By a power of two, which is exact.
template <class T>
void scale(Stream stream, T* vector, std::int64_t size, int exponent) {
  if (exponent == 0) return;
  for_each(stream, size, [=] WARPFIT_KERNEL(std::int64_t i) { vector[i] = std::ldexp(vector[i], exponent); });
}

template <class T>
void invert_diagonal(Stream stream, const CsrView csr, T* inverse) {
  for_each(stream, csr.rows,
           [=] WARPFIT_KERNEL(std::int64_t i) { inverse[i] = static_cast<T>(1 / element_of<T>(csr, i, i)); });
}

template <class T>
class Cg final : public Method<T, CgRequest<T>> {
 public:
  Cg(const Csr& csr, const CgOptions& options)
      : rows_(csr.rows),
        vectors_(options.jacobi ? 7 : 5, rows_),
        v_{vectors_[0],
           vectors_[1],
           vectors_[2],
           vectors_[3],
           vectors_[4],
           vectors_[options.jacobi ? 5 : 4],
           options.jacobi ? vectors_[6] : nullptr},
        loop_(State{}, {options.stream, options.candidate},
              over_product<T>(view_of(csr), v_.z, NewDirection<T>{v_}),
              over_rows<T>(rows_, NewResidual<T>{v_})) {
    if (options.jacobi) invert_diagonal(options.stream, csr, vectors_[6]);
    finish(options.stream);
  }

  Convergence run(Span<T> x, const CgRequest<T>& request) override {
    const Stream stream = request.stream;
    take(request);
    Convergence convergence;
    if (const double largest = largest_of(stream, v_.b, rows_); largest > 0) {
      convergence = iterate(request, std::ilogb(largest));
    } else {
      fill(stream, v_.x, 0, bytes());
    }
    copy(stream, x.data, v_.x, bytes());
    finish(stream);
    return convergence;
  }

  [[nodiscard]] const Explanation& explain() const override { return loop_.explain(); }

 private:
  static constexpr Tolerances defaults = cg_tolerances<T>;

  [[nodiscard]] std::size_t bytes() const { return rows_ * sizeof(T); }

  void take(const CgRequest<T>& request) const {
    const Stream stream = request.stream;
    copy(stream, v_.b, request.b.data, bytes());
    require_finite(stream, v_.b, rows_, "b");
    if (request.guess.size == 0) return fill(stream, v_.x, 0, bytes());
    copy(stream, v_.x, request.guess.data, bytes());
    require_finite(stream, v_.x, rows_, "the guess");
  }

  /// It works on b scaled to about 1, so that no square overflows or vanishes.
  Convergence iterate(const CgRequest<T>& request, int exponent) {
    const Stream stream = request.stream;
    scale(stream, v_.b, rows_, -exponent);
    if (request.guess.size > 0) scale(stream, v_.x, rows_, -exponent);
    copy(stream, v_.z, v_.x, bytes());
    State state{watch_.record(request.stopping, defaults, std::max<std::int64_t>(10 * rows_, 1000))};
    Convergence convergence = watch_.run(loop_, state, request.stopping, stream);
    scale(stream, v_.x, rows_, exponent);
    if (exponent > 0 && std::isinf(largest_of(stream, v_.x, rows_))) state.ending = Ending::not_finite;
    return judged(std::move(convergence), state.ending, request.stopping, defaults);
  }

  std::int64_t rows_;
  VectorSet<T> vectors_;
  Arrays<T> v_;
  Loop<State, T, NewDirection<T>, NewResidual<T>> loop_;
  Watch watch_;
};

}  // namespace
}  // namespace cg

template <class T>
std::unique_ptr<Method<T, CgRequest<T>>> plan_cg(const MatrixView& matrix, const CgOptions& options) {
  return std::make_unique<cg::Cg<T>>(validated_symmetric(options.stream, matrix, element_type<T>()), options);
}

template std::unique_ptr<Method<float, CgRequest<float>>> plan_cg(const MatrixView&, const CgOptions&);
template std::unique_ptr<Method<double, CgRequest<double>>> plan_cg(const MatrixView&, const CgOptions&);

}  // namespace warpfit::WARPFIT_SIDE
