#include "apsp/dense/cubic.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/element.hpp"

namespace warpfit::apsp {
namespace {

/// A probe costs a few readings of the matrix and some waits, which only a large one repays.
Narrow narrow_for(const Profile& profile, const DenseShape& shape) {
  if (shape.type != ElementType::i32) return Narrow::never;
  if (shape.fits_narrow) return Narrow::proven;
  const int least_n = profile.backend == Backend::cpu ? 512 : shape.symmetric ? 5000 : 4000;
  return shape.n >= least_n ? Narrow::guessed : Narrow::never;
}

}  // namespace

std::string Cubic::name(ElementType type) const {
  const std::string bits = narrow == Narrow::never    ? std::to_string(8 * bytes_of(type))
                           : narrow == Narrow::proven ? "16"
                                                      : "16-or-32";
  return std::string(squares ? "squaring" : "floyd-warshall") + " depth=" + std::to_string(blocking.depth) +
         " tile=" + std::to_string(blocking.side) + " bits=" + bits;
}

std::vector<Cubic> cubic_methods(const Profile& profile, const DenseShape& shape) {
  const Narrow narrow = narrow_for(profile, shape);
  const bool has_large_tiles = profile.backend == Backend::cuda && bytes_of(shape.type) == 4;
  std::vector<Cubic> methods{{false, {}, narrow}};
  for (const int depth : {256, 512}) {
    if (shape.n <= depth) break;
    methods.push_back({false, {depth, least_depth}, narrow});
    if (has_large_tiles) methods.push_back({false, {depth, 2 * least_depth}, narrow});
  }
  const auto depth =
      static_cast<int>(std::clamp<std::int64_t>(round_up(shape.n, least_depth), least_depth, 512));
  methods.push_back({true, {depth, least_depth}, narrow});
  if (has_large_tiles && shape.n > 256) methods.push_back({true, {depth, 2 * least_depth}, narrow});
  return methods;
}

PricedCubic cheapest_cubic(const Profile& profile, const DenseShape& shape) {
  PricedCubic best{{}, INFINITY};
  for (const Cubic& method : cubic_methods(profile, shape)) {
    const double us = predict(profile, work_of(profile, shape, method)).middle_us();
    if (us < best.us) best = {method, us};
  }
  return best;
}

std::size_t panels_bytes(const DenseShape& shape, const Cubic& method) {
  return 3 * round_up(shape.n, 2 * least_depth) * method.blocking.depth * bytes_of(shape.type);
}

}  // namespace warpfit::apsp
