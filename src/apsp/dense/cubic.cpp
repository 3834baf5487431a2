#include "apsp/dense/cubic.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "primitives/min_plus.hpp"
#include "primitives/registers.hpp"

namespace warpfit::apsp {
namespace {

constexpr double tile_updates = 1.0 * least_depth * least_depth * least_depth;

int lane_bytes(const DenseShape& shape, const Cubic& method) {
  return method.narrow == Narrow::proven ? 2 : bytes_of(shape.type);
}

/// For each product of two of the least tiles.
double product_instructions(const Profile& profile, const DenseShape& shape, const Cubic& method) {
  const int bytes = lane_bytes(shape, method);
  if (profile.backend == Backend::cpu) {
    static const int register_bytes = on_cpu::register_widths().front();
    return on_cpu::min_plus_instructions(bytes, register_bytes);
  }
  const bool whole = is_integer(shape.type);
  const double per_update = bytes == 8 ? (whole ? 6.4 : 4.15) : bytes == 2 ? 0.63 : whole ? 1.21 : 1.33;
  return tile_updates / warp_size * per_update *
         (bytes < 8 && method.blocking.side == least_depth ? 1.06 : 1);
}

/// The time of a round's short launches on a GPU: they close the pivots, pack them and extend their rows.
double serial_us(const DenseShape& shape, const Cubic& method, double deep) {
  if (method.squares) return 25 / deep;
  const double us = deep == 1 ? 20 : method.blocking.side == least_depth ? 28 : 35;
  return bytes_of(shape.type) == 8 ? 1.7 * us : us;
}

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
  methods.push_back({true, methods.back().blocking, narrow});
  methods.back().blocking.depth =
      static_cast<int>(std::clamp<std::int64_t>(round_up(shape.n, least_depth), least_depth, 512));
  return methods;
}

// A round is 64 pivots. Squaring is priced for its most passes, since its least are not known.
Work work_of(const Profile& profile, const DenseShape& shape, const Cubic& method) {
  const bool on_gpu = profile.backend == Backend::cuda;
  const double across = std::max(1.0, std::ceil(static_cast<double>(shape.n) / least_depth));
  const double tiles = shape.symmetric ? across * (across + 1) / 2 : across * across;
  const double deep = std::min(across, 1.0 * method.blocking.depth / least_depth);
  const double passes = method.squares ? std::max(1, bits_for(shape.n - 1)) : 1;
  const double products = tiles + (shape.symmetric && !method.squares ? across * deep / 2 : 0);
  const double places = least_depth * least_depth * (tiles / deep + 4 * across);
  const double product = product_instructions(profile, shape, method);
  const double instructions = products * product + places * (on_gpu ? 0.8 : 2);
  if (!on_gpu) {
    return {.rounds = across * passes,
            .blocks = across * tiles < 512 ? 1 : std::min<double>(profile.multiprocessors, tiles),
            .bytes = places * bytes_of(shape.type),
            .instructions = instructions,
            .longest_chain =
                (3 + deep * deep) * product / profile.instructions_per_us / profile.cache_latency_us};
  }
  const double blocks = tiles * std::pow(1.0 * least_depth / method.blocking.side, 2);
  // Closing the pivots leaves the device all but idle, so its time adds to that of the products.
  const double idle_us = serial_us(shape, method, deep);
  return {.rounds = across * passes,
          .blocks = std::ceil(blocks),
          .warps_per_block = 8,
          .registers = method.blocking.side == least_depth ? 80 : 128,
          .bytes = places * bytes_of(shape.type),
          .instructions = instructions + idle_us * profile.instructions_per_us *
                                             std::min<double>(blocks, profile.multiprocessors)};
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
