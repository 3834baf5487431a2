// All shortest distances of a dense matrix, in place, by blocked Floyd-Warshall.
#pragma once

#include <cstdint>
#include <limits>

#include "warpfit/device.hpp"

namespace warpfit::apsp {

/// The least entry that means no arc. Two of them add without overflow.
template <class T>
inline constexpr T no_arc = std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity()
                                                                 : std::numeric_limits<T>::max() / 2;

/// Row-major. No entry is negative, -0 or NaN, and every distance that exists is below `no_arc<T>`.
template <class T>
struct Square {
  T* entries = nullptr;
  std::int64_t n = 0;
  std::int64_t stride = 0;    ///< From one row to the next, at least n.
  bool symmetric = false;     ///< Both halves are given, and both are written.
  T unreachable = no_arc<T>;  ///< What to write where there is no path.
};

}  // namespace warpfit::apsp

// `close` replaces each entry by the length of the shortest path, and the diagonal by zero. T is float,
// double, std::int32_t or std::int64_t. It takes temporary memory of about the matrix's size, and may wait
// for the stream.
namespace warpfit::on_cpu {
template <class T>
void close(Stream stream, apsp::Square<T> matrix);
}  // namespace warpfit::on_cpu

namespace warpfit::on_gpu {
template <class T>
void close(Stream stream, apsp::Square<T> matrix);
}  // namespace warpfit::on_gpu
