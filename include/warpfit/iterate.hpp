// Whole iterations on the device: conjugate gradients and PageRank. T is float or double.
// The same plan on the same input gives the same bits on every run.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "warpfit/device.hpp"
#include "warpfit/error.hpp"
#include "warpfit/explanation.hpp"
#include "warpfit/graph.hpp"
#include "warpfit/matrix.hpp"

namespace warpfit {

struct Convergence {
  std::int64_t iterations = 0;
  double residual = 0;  ///< The true one, computed from the result. Until the end, the latest of `history`.
  std::vector<double> history;  ///< The method's own residual at each iteration.
};

/// An iteration broke down, met a NaN, or did not reach its tolerance. The result is left as it was.
struct ConvergenceError : Error {
  ConvergenceError(const std::string& message, Convergence so_far)
      : Error(message), convergence(std::move(so_far)) {}

  Convergence convergence;
};

/// With no tolerance given, a method aims at one, and settles for the other where rounding allows no better.
struct Tolerances {
  double aim;
  double enough;
};

template <class T>
inline constexpr Tolerances cg_tolerances = sizeof(T) == 4 ? Tolerances{1e-5, 1e-3} : Tolerances{1e-8, 1e-5};

template <class T>
inline constexpr Tolerances pagerank_tolerances =
    sizeof(T) == 4 ? Tolerances{1e-6, 1e-4} : Tolerances{1e-12, 1e-10};

struct Stopping {
  std::optional<double> tolerance = {};  ///< For the residual.
  std::optional<std::int64_t> most_iterations = {};

  /// Called now and then. An exception from it ends the run.
  std::function<void(const Convergence&)> progress = {};
};

struct CgOptions {
  Backend backend = Backend::automatic;
  Stream stream = nullptr;     ///< Planning reads device arrays in this stream's order, and waits for it.
  bool jacobi = false;         ///< Precondition with the diagonal.
  std::string candidate = {};  ///< Take the cheapest candidate whose name starts with these words.
  Planning planning = Planning::estimate;
  std::int64_t runs =
      0;  ///< How often the plan will run, so that planning and the device pay off. 0 is many.
};

template <class T>
struct CgRun {
  Span<const T> guess = {};  ///< Where to start, if not at zero. It may be x.
  Stopping stopping = {};
  Stream stream = nullptr;
};

/// A snapshot of a symmetric positive definite matrix. Calls from several threads take turns.
template <class T>
class CgPlan {
 public:
  /// Validates and copies the matrix. Both triangles must be given.
  explicit CgPlan(const MatrixView& matrix, const CgOptions& options = {});
  CgPlan(CgPlan&&) noexcept;
  CgPlan& operator=(CgPlan&&) noexcept;
  ~CgPlan();

  /// Solves A x = b, and waits for it. The residual is |b - A x| / |b|, in the 2-norm.
  Convergence solve(Span<const T> b, Span<T> x, const CgRun<T>& run = {}) const;

  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] const Explanation& explain() const;  ///< Its times are of one iteration.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct PageRankOptions {
  Backend backend = Backend::automatic;
  Stream stream = nullptr;
  std::string candidate = {};
  Planning planning = Planning::estimate;
  std::int64_t runs =
      0;  ///< How often the plan will run, so that planning and the device pay off. 0 is many.
};

/// The arrays have a number for each vertex, and need not add up to 1.
struct PageRankRun {
  double damping = 0.85;       ///< The chance of following an edge, from 0 up to 1.
  Array personalization = {};  ///< Where the surfer jumps otherwise. Empty is everywhere alike.
  Array dangling = {};         ///< Where a vertex with no edge out leads. Empty is as `personalization`.
  Stopping stopping = {};
  Stream stream = nullptr;
};

/// A snapshot of a graph. With weights, parallel edges add; without them, they count once. A loop is an edge.
/// Calls from several threads take turns.
template <class T>
class PageRankPlan {
 public:
  explicit PageRankPlan(const GraphView& graph, const PageRankOptions& options = {});
  PageRankPlan(PageRankPlan&&) noexcept;
  PageRankPlan& operator=(PageRankPlan&&) noexcept;
  ~PageRankPlan();

  /// Waits for the ranks, which add up to 1. The residual is how far one more step would move them, in the
  /// 1-norm.
  Convergence rank(Span<T> ranks, const PageRankRun& run = {}) const;

  [[nodiscard]] std::int64_t vertices() const;
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] const Explanation& explain() const;  ///< Its times are of one iteration.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <class T>
std::ostream& operator<<(std::ostream& out, const CgPlan<T>& plan) {
  return out << plan.explain();
}

template <class T>
std::ostream& operator<<(std::ostream& out, const PageRankPlan<T>& plan) {
  return out << plan.explain();
}

}  // namespace warpfit
