// Conjugate gradients (Hestenes and Stiefel, 1952): a resident kernel takes one pass an iteration, and
// everything else two.
#include <bit>
#include <cmath>

#include "core/convert.hpp"
#include "core/element.hpp"
#include "iterate/cg_one_pass.hpp"
#include "iterate/cg_two_passes.hpp"
#include "iterate/symmetry.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace cg {
namespace {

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

/// Jacobi's, or else one power of two near the largest. That changes no digit, and keeps A A p within range.
template <class T>
void set_preconditioner(Stream stream, const CsrView csr, bool jacobi, T* diagonal, T* inverse) {
  for_each(stream, csr.rows,
           [=] WARPFIT_KERNEL(std::int64_t i) { diagonal[i] = static_cast<T>(element_of<T>(csr, i, i)); });
  const double largest = jacobi ? 0 : largest_of(stream, diagonal, csr.rows);
  const int exponent = std::max(std::ilogb(largest), std::numeric_limits<T>::min_exponent);
  for_each(stream, csr.rows, [=] WARPFIT_KERNEL(std::int64_t i) {
    if (!jacobi) diagonal[i] = std::ldexp(T{1}, exponent);
    inverse[i] = 1 / diagonal[i];
  });
}

template <class T>
class Cg final : public Method<T, CgRequest<T>> {
 public:
  Cg(const Csr& csr, const MatrixView& view, const CgOptions& options)
      : rows_(csr.rows),
        vectors_(may_be_held()    ? 9
                 : options.jacobi ? 7
                                  : 5,
                 rows_),
        v_{vectors_[0],
           vectors_[1],
           vectors_[2],
           vectors_[3],
           vectors_[4],
           vectors_[options.jacobi ? 5 : 4],
           options.jacobi ? vectors_[6] : nullptr},
        loop_({options.stream, options.candidate}, lap(2, whole_iteration(view, 0), whole_iteration(view, 1)),
              lap(1, over_product<T>(view, v_.z, NewDirection<T>{v_}),
                  over_rows<T>(rows_, NewResidual<T>{v_}))) {
    if (loop_.is_resident()) fill(options.stream, pairs(0), 0, 2 * bytes());
    if (loop_.is_resident() || options.jacobi)
      set_preconditioner(options.stream, csr, options.jacobi, v_.q, vectors_[6]);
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

  [[nodiscard]] bool may_be_held() const { return side_memory == Memory::device && rows_ <= most_held_rows; }

  /// Each takes the place of two vectors.
  [[nodiscard]] Pair<T>* pairs(int turn) const {
    return reinterpret_cast<Pair<T>*>(vectors_[turn == 0 ? 4 : 7]);
  }

  /// Its diagonal takes the place of q.
  [[nodiscard]] Pass<T, WholeIteration<T>, 2> whole_iteration(const MatrixView& view, int turn) const {
    const auto step =
        may_be_held() ? WholeIteration<T>{v_.b, v_.x, v_.p, v_.q, vectors_[6], pairs(turn), pairs(1 - turn)}
                      : WholeIteration<T>{};
    return over_two_products(view, step.old_pairs, step);
  }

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
    if (!loop_.is_resident()) copy(stream, v_.z, v_.x, bytes());
    State<T> state{watch_.record(request.stopping, defaults, std::max<std::int64_t>(10 * rows_, 1000)),
                   loop_.is_resident() ? Stage::publish : Stage::check};
    Convergence convergence = watch_.run(loop_, state, request.stopping, stream);
    scale(stream, v_.x, rows_, exponent);
    if (exponent > 0 && std::isinf(largest_of(stream, v_.x, rows_))) state.ending = Ending::not_finite;
    return judged(std::move(convergence), state.ending, request.stopping, defaults);
  }

  std::int64_t rows_;
  VectorSet<T> vectors_;
  Arrays<T> v_;
  Loop<State<T>> loop_;
  Watch watch_;
};

}  // namespace
}  // namespace cg

template <class T>
std::unique_ptr<Method<T, CgRequest<T>>> plan_cg(const MatrixView& matrix, const CgOptions& options) {
  const Csr csr = validated_symmetric(options.stream, matrix, element_type<T>());
  return std::make_unique<cg::Cg<T>>(csr, view_of(csr), options);
}

#ifndef __CUDACC__
std::pair<LapShape, LapShape> cg_laps(const MatrixView& matrix, ElementType type) {
  return with_real_type(type, [&]<class T>(T) {
    const auto whole = over_two_products<T>(matrix, nullptr, cg::WholeIteration<T>{});
    const auto first = over_product<T>(matrix, nullptr, cg::NewDirection<T>{});
    return std::pair(lap(2, whole, whole).shape(),
                     lap(1, first, over_rows<T>(matrix.rows, cg::NewResidual<T>{})).shape());
  });
}
#endif

template std::unique_ptr<Method<float, CgRequest<float>>> plan_cg(const MatrixView&, const CgOptions&);
template std::unique_ptr<Method<double, CgRequest<double>>> plan_cg(const MatrixView&, const CgOptions&);

}  // namespace warpfit::WARPFIT_SIDE
