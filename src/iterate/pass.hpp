// A loop goes round a fixed list of passes. A pass may multiply a matrix by a vector, and then has a Step:
//
//   static constexpr int sums;   at least 1
//   void row(const State&, std::uint32_t row, T product, double* sums) const;
//   bool finish(State&, const double* totals) const;
//   void reads(auto touch) const;   optional, for speed: calls `touch` on each vector whose element `row`
//   reads
//
// `row` runs once for each row, in any order. It must not write the pass's x, nor anything that another row
// reads. What it adds to `sums` reaches `finish`, in a fixed order. That returns false to end the loop.
// Several threads may each run it on a copy of the State, so whatever else it writes must bear repeating.
#pragma once

#include <cstdint>
#include <string>

#include "warpfit/device.hpp"
#include "warpfit/matrix.hpp"

namespace warpfit {

struct LoopOptions {
  Stream stream = nullptr;     ///< Planning reads device arrays in this stream's order, and waits for it.
  std::string candidate = {};  ///< Take the cheapest candidate whose name starts with these words.
  int iterations_per_lap = 1;  ///< Only to make the predicted times those of one iteration.
};

struct PassShape {
  const MatrixView* matrix;  ///< Or null. Passes with the same address share one copy of it.
  const void* x;
  std::int64_t rows;
};

template <class T, class Step>
struct Pass : PassShape {
  Step step;
};

/// Each row's step gets its element of A x. The view need last only until the loop is made.
template <class T, class Step>
Pass<T, Step> over_product(const MatrixView& matrix, const T* x, Step step) {
  return {{&matrix, x, matrix.rows}, step};
}

/// Each row's step gets zero.
template <class T, class Step>
Pass<T, Step> over_rows(std::int64_t rows, Step step) {
  return {{nullptr, nullptr, rows}, step};
}

}  // namespace warpfit
