// A loop goes round a fixed list of passes. A pass may multiply a matrix by a vector, and then has a Step:
//
//   static constexpr int sums;   at least 1
//   void row(const State&, std::uint32_t row, T product, double* sums) const;
//   bool finish(State&, const double* totals) const;
//   void reads(auto touch) const;   optional, for speed: touches each vector whose element `row` reads
//
// `row` runs once for each row, in any order. It must not write the pass's x, nor anything that another row
// reads. What it adds to `sums` reaches `finish`, in a fixed order. That returns false to end the loop.
// Several threads may each run it on a copy of the State, so whatever else it writes must bear repeating.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "warpfit/device.hpp"
#include "warpfit/matrix.hpp"

namespace warpfit {

inline constexpr int most_sums = 8;

/// A matrix with more rows is never held in shared memory.
inline constexpr std::int64_t most_held_rows = 1 << 20;

struct LoopOptions {
  Stream stream = nullptr;  ///< Planning reads device arrays in this stream's order, and waits for it.

  /// Take the cheapest candidate whose name starts with these words. Words after "graph" name its product.
  std::string candidate = {};
};

struct PassShape {
  const MatrixView* matrix;  ///< Or null. Passes with the same address share one copy of it.
  const void* x;
  std::int64_t rows;
  int vectors;  ///< That it multiplies.
};

template <class T, class Step, int Vectors>
struct Pass : PassShape {
  static_assert(Step::sums >= 1 && Step::sums <= most_sums);
  using Number = T;

  Step step;
};

/// Each row's step gets its element of A x. The view need last only until the loop is made.
template <class T, class Step>
Pass<T, Step, 1> over_product(const MatrixView& matrix, const T* x, Step step) {
  return {{&matrix, x, matrix.rows, 1}, step};
}

/// Each row's step gets zero.
template <class T, class Step>
Pass<T, Step, 0> over_rows(std::int64_t rows, Step step) {
  return {{nullptr, nullptr, rows, 0}, step};
}

/// An element of each of two vectors, which one load gathers.
template <class T>
struct alignas(2 * sizeof(T)) Pair {
  T first;
  T second;
};

/// Each row's step gets a Pair. Only a resident kernel runs this.
template <class T, class Step>
Pass<T, Step, 2> over_two_products(const MatrixView& matrix, const Pair<T>* x, Step step) {
  return {{&matrix, x, matrix.rows, 2}, step};
}

struct LapShape {
  std::vector<PassShape> passes;
  ElementType type;
  int iterations;  ///< Only to make the predicted times those of one.
  int sums;        ///< The most that a step has.
};

/// Once round a loop.
template <class... Passes>
struct Lap {
  [[nodiscard]] LapShape shape() const {
    return {std::apply([](const auto&... each) { return std::vector<PassShape>{each...}; }, passes),
            element_type<std::common_type_t<typename Passes::Number...>>(), iterations,
            std::max({decltype(Passes::step)::sums...})};
  }

  std::tuple<Passes...> passes;
  int iterations;
};

template <class... Passes>
Lap<Passes...> lap(int iterations, Passes... passes) {
  return {{passes...}, iterations};
}

}  // namespace warpfit
