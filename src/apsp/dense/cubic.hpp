// The two cubic methods, with their settings and prices.
#pragma once

#include <string>
#include <vector>

#include "apsp/dense/tiles.hpp"
#include "model/interval.hpp"

namespace warpfit::apsp {

/// Whether 32-bit integers are multiplied in 16-bit lanes.
enum class Narrow : std::uint8_t {
  never,
  guessed,  ///< If a probe suggests it. The result is checked, and finished in 32 bits if it must be.
  tried,    ///< The same with no probe.
  proven    ///< Every distance is known to fit.
};

struct Cubic {
  bool squares = false;  ///< Repeated squaring, or else Floyd-Warshall.
  Blocking blocking;
  Narrow narrow = Narrow::never;

  /// "floyd-warshall depth=256 tile=128 bits=16".
  [[nodiscard]] std::string name(ElementType type) const;
};

/// What the price depends on.
struct DenseShape {
  std::int64_t n = 0;
  ElementType type = ElementType::f64;
  bool symmetric = false;
  bool fits_narrow = false;  ///< Every distance is known to fit 16-bit lanes.
};

/// Those worth pricing. Floyd-Warshall comes first.
std::vector<Cubic> cubic_methods(const Profile& profile, const DenseShape& shape);

Work work_of(const Profile& profile, const DenseShape& shape, const Cubic& method);

struct PricedCubic {
  Cubic method;
  double us = 0;
};

PricedCubic cheapest_cubic(const Profile& profile, const DenseShape& shape);

/// An upper bound on the temporary memory of `close`.
std::size_t panels_bytes(const DenseShape& shape, const Cubic& method);

}  // namespace warpfit::apsp

// `close`, by the given method.
namespace warpfit::on_cpu {
template <class T>
void close(Stream stream, apsp::Square<T> matrix, const apsp::Cubic& method);
}

namespace warpfit::on_gpu {
template <class T>
void close(Stream stream, apsp::Square<T> matrix, const apsp::Cubic& method);
}
