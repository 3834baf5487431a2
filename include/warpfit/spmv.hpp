// The sparse matrix-vector product, y = alpha A x + beta y.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "warpfit/array.hpp"
#include "warpfit/device.hpp"
#include "warpfit/error.hpp"
#include "warpfit/explanation.hpp"
#include "warpfit/matrix.hpp"

namespace warpfit {

struct SpmvOptions {
  Backend backend = Backend::automatic;
  Stream stream = nullptr;    ///< Planning reads device arrays in this stream's order, and waits for it.
  bool transposed = false;    ///< Also plan the transpose and the adjoint. This may double the memory.
  bool updatable = false;     ///< Allow `update`. Values are then stored uncompressed.
  std::int64_t products = 0;  ///< How many products will follow, so that planning pays off. 0 is many.
  std::int64_t row_major_vectors =
      1;                       ///< How many a product will have, so that the layout suits. Any number works.
  std::string candidate = {};  ///< Take the cheapest candidate whose name starts with these words.
  Planning planning = Planning::estimate;
};

enum class Operation : std::uint8_t { plain, transpose, adjoint };

/// A number, or one in device memory that is read when the product runs.
template <class T>
struct Scalar {
  T value{};
  const T* device = nullptr;

  Scalar(T number) : value(number) {}
  Scalar(double number)
    requires(!std::is_arithmetic_v<T>)
      : value(static_cast<typename T::value_type>(number)) {}

  static Scalar on_device(const T* address) {
    if (address == nullptr) throw InputError("a scalar in device memory is null");
    Scalar scalar(T{});
    scalar.device = address;
    return scalar;
  }
};

template <class T>
class SpmvPlan;

/// Scratch for the products of one plan, one product at a time: give each stream or thread its own.
class Workspace {
 private:
  template <class T>
  friend class SpmvPlan;
  Workspace(Buffer scratch, std::uint64_t plan) : scratch_(std::move(scratch)), plan_(plan) {}

  Buffer scratch_;
  std::uint64_t plan_;
};

template <class T>
struct Product {
  Scalar<T> alpha{T{1}};
  Scalar<T> beta{T{0}};  ///< When 0, y is not read.
  Operation operation = Operation::plain;
  Stream stream = nullptr;
  Workspace* workspace = nullptr;  ///< Optional: the plan lends one of its own.
};

enum class Order : std::uint8_t { row_major, column_major };

/// Several vectors: the columns of a dense matrix with no gaps.
template <class T>
struct Vectors {
  Span<T> elements;
  std::int64_t count;
  Order order;
};

/// A snapshot of a matrix, laid out for products with vectors of T: float, double or std::complex of either.
/// The same plan gives the same bits on every run. `multiply` may be called from several threads at once.
template <class T>
class SpmvPlan {
 public:
  /// Validates and copies the matrix. Its values may have any type that converts to T.
  explicit SpmvPlan(const MatrixView& matrix, const SpmvOptions& options = {});
  SpmvPlan(SpmvPlan&&) noexcept;
  SpmvPlan& operator=(SpmvPlan&&) noexcept;
  ~SpmvPlan();

  /// With device vectors this queues one kernel and returns. With host vectors it returns when y is ready.
  void multiply(Span<const T> x, Span<T> y, const Product<T>& product = {}) const;
  void multiply(Vectors<const T> x, Vectors<T> y, const Product<T>& product = {}) const;

  /// Replaces the values, given in the order that the planned matrix had them.
  void update(Array values, Stream stream = nullptr);

  [[nodiscard]] Workspace make_workspace() const;

  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::int64_t columns() const;
  [[nodiscard]] std::int64_t entries() const;
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] const Explanation& explain(Operation operation = Operation::plain) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <class T>
std::ostream& operator<<(std::ostream& out, const SpmvPlan<T>& plan) {
  return out << plan.explain();
}

}  // namespace warpfit
