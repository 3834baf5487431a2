// What a candidate builds: a matrix in some form, and the kernel that multiplies it. The type of the numbers
// is known at run time only, so that nothing but the kernels is a template.
#pragma once

#include <any>
#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "warpfit/spmv.hpp"

namespace warpfit::spmv {

/// Real vectors are multiplied this many at a time, for one reading of the matrix. More would spill
/// registers.
inline constexpr int bundle_width = 4;

/// Distances in elements: from one element of a vector to the next, and from one vector to the next.
struct Strides {
  std::int64_t element = 1;
  std::int64_t vector = 0;
};

struct Factor {
  std::complex<double> value;
  const void* address = nullptr;  ///< If set, it is read when the product runs, and `value` is not.
};

/// One launch. All addresses are in the memory of the side that runs it.
struct Call {
  const void* x = nullptr;
  void* y = nullptr;
  Strides x_strides;
  Strides y_strides;
  int vectors = 1;
  Factor alpha;
  Factor beta;
  bool conjugate = false;
  Stream stream = nullptr;
  void* scratch = nullptr;  ///< Zero before its first use. Each launch leaves it fit for the next.
};

using Multiply = std::function<void(const Call&)>;

struct Layout {
  Multiply multiply;
  int most_vectors = 1;  ///< In one call.
  std::size_t scratch_bytes = 0;
  std::string description;
  std::vector<Buffer> owned;
  std::any form;  ///< On a GPU: what makes its kernel again with another output. See launch.cuh.

  /// Takes an array of the plan's type, in the order of the caller's entries. Set if the plan is updatable.
  std::function<void(const void* values, Stream)> update;

  template <class T>
  T* allocate(std::int64_t size, Memory memory) {
    return owned.emplace_back(size * sizeof(T), memory).template as<T>().data;
  }
};

}  // namespace warpfit::spmv
