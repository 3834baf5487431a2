// What the product's tests share: a matrix as triplets, a serial reference, and vectors on either back end.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "warpfit/warpfit.hpp"

namespace warpfit::test {

template <class T>
struct Triplets {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::vector<std::int32_t> row;
  std::vector<std::int32_t> column;
  std::vector<T> value;

  void add(std::int64_t i, std::int64_t j, T entry) {
    row.push_back(static_cast<std::int32_t>(i));
    column.push_back(static_cast<std::int32_t>(j));
    value.push_back(entry);
  }

  [[nodiscard]] MatrixView view() const { return coo(rows, columns, row, column, value); }
};

/// [[1, 2, 0], [0, 0, 0], [0, 3, 4]]
template <class T = double>
Triplets<T> small_matrix() {
  return {3, 3, {0, 0, 2, 2}, {0, 1, 1, 2}, {1, 2, 3, 4}};
}

/// Bounds each row's error by a multiple of epsilon times the sum of its terms' sizes.
template <class T, class Value>
testing::AssertionResult is_product(const Triplets<Value>& a, const std::vector<T>& x,
                                    const std::vector<T>& y, Operation operation = Operation::plain) {
  using Exact = std::complex<long double>;
  std::vector<Exact> sums(y.size());
  std::vector<long double> sizes(y.size());
  std::vector<int> terms(y.size());
  const bool plain = operation == Operation::plain;
  for (std::size_t k = 0; k < a.value.size(); ++k) {
    const Exact value = operation == Operation::adjoint ? std::conj(Exact(a.value[k])) : Exact(a.value[k]);
    const Exact term = value * Exact(x.at(plain ? a.column[k] : a.row[k]));
    const std::size_t i = plain ? a.row[k] : a.column[k];
    sums.at(i) += term;
    sizes[i] += std::abs(term.real()) + std::abs(term.imag());
    ++terms[i];
  }
  const auto epsilon = std::numeric_limits<decltype(std::abs(T{}))>::epsilon();
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (std::abs(Exact(y[i]) - sums[i]) <= (4 + std::sqrt(terms[i])) * epsilon * sizes[i]) continue;
    return testing::AssertionFailure() << "row " << i << " is " << y[i] << ", not " << sums[i];
  }
  return testing::AssertionSuccess();
}

/// An array in the memory of a back end.
template <class T>
class Resident {
 public:
  Resident(const std::vector<T>& values, Backend backend)
      : buffer_(values.size() * sizeof(T), backend == Backend::cuda ? Memory::device : Memory::host) {
    set(values);
  }

  void set(const std::vector<T>& values) { copy_bytes(span().data, values.data(), buffer_.bytes()); }

  [[nodiscard]] Span<T> span() const { return buffer_.as<T>(); }

  [[nodiscard]] std::vector<T> get(Stream stream = nullptr) const {
    std::vector<T> values(span().size);
    copy_bytes(values.data(), span().data, buffer_.bytes(), stream);
    return values;
  }

 private:
  Buffer buffer_;
};

template <class T>
std::vector<T> poison(std::int64_t size) {
  return std::vector<T>(size, T(std::numeric_limits<float>::quiet_NaN()));
}

/// Vector `v` of `count`.
template <class T>
std::vector<T> vector_of(const std::vector<T>& all, std::int64_t count, Order order, std::int64_t v) {
  std::vector<T> one(all.size() / count);
  for (std::size_t i = 0; i < one.size(); ++i)
    one[i] = all[order == Order::row_major ? i * count + v : v * one.size() + i];
  return one;
}

/// Multiplies in the plan's own memory, into `y` or else into NaNs.
template <class T>
std::vector<T> product_of(const SpmvPlan<T>& plan, const std::vector<T>& x, const Product<T>& product = {},
                          const std::vector<T>& y = {}) {
  const std::int64_t length = product.operation == Operation::plain ? plan.rows() : plan.columns();
  const Resident<T> in(x, plan.backend());
  const Resident<T> out(y.empty() ? poison<T>(length) : y, plan.backend());
  plan.multiply(in.span(), out.span(), product);
  return out.get(product.stream);
}

struct Target {
  Backend backend;
  std::string algorithm;
};

inline void PrintTo(const Target& target, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << (target.backend == Backend::cuda ? "cuda_" : "cpu_");
  for (const char letter : target.algorithm) *out << (letter == ' ' || letter == '=' ? '_' : letter);
}

/// A test that runs once for each algorithm of each back end.
class OnEachTarget : public testing::TestWithParam<Target> {
 protected:
  void SetUp() override {
    if (backend() == Backend::cuda && !has_gpu()) GTEST_SKIP() << why_no_gpu();
  }

  static Backend backend() { return GetParam().backend; }

  template <class T = double>
  static SpmvPlan<T> plan(const MatrixView& matrix, SpmvOptions options = {}) {
    options.backend = backend();
    if (options.candidate.empty()) options.candidate = algorithm_for<T>(matrix, options);
    return SpmvPlan<T>(matrix, options);
  }

  /// Most matrices have too many diagonals for that layout, and get the planner's own choice.
  template <class T>
  static std::string algorithm_for(const MatrixView& matrix, const SpmvOptions& options) {
    if (GetParam().algorithm != "diagonal") return GetParam().algorithm;
    const SpmvPlan<T> any(matrix, options);
    const auto offered = [&](Operation operation) {
      return std::ranges::any_of(any.explain(operation).candidates,
                                 [](const auto& each) { return each.name.starts_with("diagonal"); });
    };
    return offered(Operation::plain) && (!options.transposed || offered(Operation::transpose)) ? "diagonal"
                                                                                               : "";
  }
};

inline std::vector<Target> targets_of(Backend backend, const std::vector<std::string>& algorithms) {
  std::vector<Target> targets;
  targets.reserve(algorithms.size());
  for (const std::string& algorithm : algorithms) targets.push_back({backend, algorithm});
  return targets;
}

inline std::vector<Target> gpu_targets() {
  return targets_of(Backend::cuda, {"csr", "diagonal", "packed", "padded", "segmented"});
}

inline std::vector<Target> all_targets() {
  std::vector<Target> targets = targets_of(Backend::cpu, {"csr", "sliced"});
  std::ranges::copy(gpu_targets(), std::back_inserter(targets));
  return targets;
}

}  // namespace warpfit::test
