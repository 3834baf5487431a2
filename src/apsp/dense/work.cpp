// The work of the cubic methods. On a GPU it follows their launches, tile by tile.
#include <algorithm>
#include <cmath>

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
      return large ? TileCost{0.63, 25} : TileCost{0.67, 25};
    case 4:
      if (whole) return large ? TileCost{1.21, 25} : TileCost{1.28, 25};
      return large ? TileCost{1.33, 25} : TileCost{1.41, 25};
    default:
      return {whole ? 6.4 : 4.15, 25};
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

/// The short launches that close `deep` tiles of pivots, each of which leaves the device all but idle.
double closing_us(const Profile& profile, const DenseShape& shape, double deep) {
  const double loads = bytes_of(shape.type) == 8 ? 1.7 : 1;
  return loads * profile.cache_latency_us * (deep == 1 ? 70 : 150 * deep);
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
  const double busy = method.squares ? all : std::round(all * (1 - 1 / rounds));
  Work work = pass_work(shape, method, tile, across * across, busy);
  work.rounds = rounds;

  const double matrix_bytes = 1.0 * shape.n * shape.n * bytes_of(shape.type);
  double round_us = 4 * matrix_bytes / rounds / profile.memory_bytes_per_us + 20 * profile.cache_latency_us;
  if (!method.squares) {
    const double rows = std::round(least_across * deep);
    round_us +=
        closing_us(profile, shape, deep) +
        predict(profile, pass_work(shape, method, {tile.depth, least_depth}, rows, rows)).mappings_us[1];
  }
  const double trips = 2 + (shape.symmetric ? 1 : 0) + (is_integer(shape.type) ? 1 : 0);
  work.other_us = rounds * round_us + streaming_us(profile, trips * matrix_bytes, 2);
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
