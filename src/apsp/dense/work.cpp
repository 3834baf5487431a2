// The work of the cubic methods. On a GPU it follows their launches, tile by tile.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "apsp/dense/cubic.hpp"
#include "core/arithmetic.hpp"
#include "core/element.hpp"
#include "primitives/min_plus.hpp"
#include "primitives/registers.hpp"

namespace warpfit::apsp {
namespace {

constexpr int tile_warps = 8;

int lane_bytes(const DenseShape& shape, const Cubic& method) {
  return method.narrow == Narrow::proven ? 2 : bytes_of(shape.type);
}

double tiles_across(std::int64_t n, int side) { return std::max<double>(1, divide_up(n, side)); }

/// A round is 64 pivots.
Work cpu_work(const Profile& profile, const DenseShape& shape, const Cubic& method) {
  static const int register_bytes = on_cpu::register_widths().front();
  const double across = tiles_across(shape.n, least_depth);
  const double tiles = shape.symmetric ? across * (across + 1) / 2 : across * across;
  const double deep = std::min(across, 1.0 * method.blocking.depth / least_depth);
  const double products = tiles + (shape.symmetric && !method.squares ? across * deep / 2 : 0);
  const double places = least_depth * least_depth * (tiles / deep + 4 * across);
  const double product = on_cpu::min_plus_instructions(lane_bytes(shape, method), register_bytes);
  return {
      .rounds = across,
      .blocks = across * tiles < 512 ? 1 : std::min<double>(profile.multiprocessors, tiles),
      .bytes = places * bytes_of(shape.type),
      .instructions = products * product + 2 * places,
      .longest_chain = (3 + deep * deep) * product / profile.instructions_per_us / profile.cache_latency_us};
}

/// A warp's instructions for each 32 places of a tile, fitted to measured passes.
struct TileCost {
  double a_pivot;
  double a_pass;  ///< To start, and to lower the matrix.
};

TileCost tile_cost(const DenseShape& shape, const Cubic& method, int side) {
  const bool large = side > least_depth;
  const bool whole = is_integer(shape.type);
  switch (lane_bytes(shape, method)) {
    case 2:
      return large ? TileCost{0.560, 37} : TileCost{0.565, 45};
    case 4:
      return {whole ? (large ? 1.141 : 1.185) : (large ? 1.270 : 1.347), 37};
    default:
      return {whole ? 6.1 : 3.90, 59};
  }
}

/// One launch over `blocks` tiles, of which only `busy` do not return at once.
Work pass_work(const DenseShape& shape, const Cubic& method, Blocking tile, double blocks, double busy) {
  const TileCost cost = tile_cost(shape, method, tile.side);
  const double places = busy * tile.side * tile.side;
  return {.blocks = blocks,
          .warps_per_block = tile_warps,
          .registers = tile.side == least_depth && bytes_of(shape.type) == 4 ? 80 : 128,
          .instructions = places / warp_size * (tile.depth * cost.a_pivot + cost.a_pass),
          .light_blocks = {{{blocks - busy, 0}}}};
}

/// The short launches of a pass, which leave the device all but idle. Most close its `deep` tiles of pivots.
double serial_us(const Profile& profile, const DenseShape& shape, const Cubic& method, double deep) {
  const double wide = bytes_of(shape.type) == 8 ? 2.1 : 1;
  const double loads = method.squares ? 108 : deep == 1 ? 55 + 38 * wide : 108 + 126 * deep * wide;
  return loads * profile.cache_latency_us;
}

/// A round is one pass over the matrix.
Work gpu_work(const Profile& profile, const DenseShape& shape, const Cubic& method) {
  const int side = method.blocking.side;
  const double least_across = tiles_across(shape.n, least_depth);
  const double rounds = tiles_across(shape.n, method.blocking.depth);
  const double deep = least_across / rounds;  // The last pass may have fewer pivots, so this is their mean.
  const Blocking tile{static_cast<int>(std::lround(deep * least_depth)), side};
  const double across = tiles_across(shape.n, side);
  const double all = shape.symmetric ? across * (across + 1) / 2 : across * across;
  // Floyd-Warshall passes by the pivots' own rows.
  const auto [whole_passes, rest] = std::div(shape.n, std::int64_t{method.blocking.depth});
  const double pivots_share = (whole_passes * std::pow(method.blocking.depth, 2) + std::pow(rest, 2)) /
                              std::pow(std::max<double>(1, shape.n), 2);
  const double busy = method.squares ? all : std::round(all * (1 - pivots_share));
  Work work = pass_work(shape, method, tile, across * across, busy);
  work.rounds = rounds;

  double round_us = serial_us(profile, shape, method, deep) +
                    1.1 * (work.blocks - busy) / profile.multiprocessors / profile.blocks_per_us;
  if (!method.squares && rounds > 1) {
    const double rows = std::round(least_across * deep);
    round_us +=
        1.25 *
        predict(profile, pass_work(shape, method, {tile.depth, least_depth}, rows, rows)).mappings_us[1];
  }
  // The matrix is written, packed, mirrored, marked and probed at well under the memory's speed.
  const double trips = 9.7 + (shape.symmetric ? 0.5 : 0) + (is_integer(shape.type) ? 0.5 : 0) +
                       (method.narrow == Narrow::guessed ? 9.5 : 0);
  work.other_us =
      rounds * round_us + streaming_us(profile, trips * shape.n * shape.n * bytes_of(shape.type), 4);
  return work;
}

}  // namespace

Work work_of(const Profile& profile, const DenseShape& shape, const Cubic& method) {
  Work work = (profile.backend == Backend::cuda ? gpu_work : cpu_work)(profile, shape, method);
  if (!method.squares && method.narrow != Narrow::guessed) return work;
  // Narrow lanes, if they serve, halve the work. Squaring may change nothing, or double the arcs each time.
  work.fewest_rounds = work.rounds * (method.narrow == Narrow::guessed ? 0.5 : 1);
  work.most_rounds = work.rounds * (method.squares ? std::max(1, bits_for(shape.n - 1)) : 1);
  return work;
}

}  // namespace warpfit::apsp
