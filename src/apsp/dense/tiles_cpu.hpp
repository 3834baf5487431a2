// The CPU's half of tiles.hpp. A panel is whole tiles: for each 64 vertices, those of all the pivots in a
// row.
#pragma once

#include <omp.h>

#include <array>

#include "apsp/dense/tiles.hpp"
#include "core/side.hpp"
#include "primitives/min_plus.hpp"
#include "primitives/registers.hpp"

namespace warpfit::on_cpu {

static_assert(tile_side == apsp::least_depth);

template <class T, class Lane>
class Tiles {
 public:
  Tiles(std::int64_t /*n*/, apsp::Blocking /*blocking*/) {}

  static std::size_t panel_bytes(std::int64_t n, int depth) {
    return round_up(n, tile_side) * depth * sizeof(Lane);
  }

  void close_tile(Stream, apsp::Square<T> matrix) const {
    const apsp::Step<T> step{matrix};
    alignas(64) Tile tile;
    load(tile.data(), step, 0, 0);
    for (int k = 0; k < matrix.n; ++k) {
      for (int i = 0; i < matrix.n; ++i)
        min_plus_.relax_row(&tile[i * tile_side], tile[i * tile_side + k], &tile[k * tile_side]);
    }
    lower_matrix(tile, step, 0, 0);
  }

  void pack(Stream, const apsp::Step<T>& step) const {
    each_tile(step.depth, step.matrix.n, 1, [&](std::int64_t k, std::int64_t vertex) {
      load(tile_of(step.left, step, vertex, k), step, vertex, step.first + k);
      load(tile_of(step.right, step, vertex, k), step, step.first + k, vertex);
    });
  }

  void extend_rows(Stream, const apsp::Step<T>& step) const {
    each_tile(step.depth, step.matrix.n, step.depth / 32, [&](std::int64_t k, std::int64_t left) {
      alignas(64) Tile tile;
      multiply(tile, step, step.right, step.first + k, left);
      std::ranges::copy(tile, tile_of(step.extended, step, left, k));
      if (!step.is_mirrored(step.first + k, left)) lower_matrix(tile, step, step.first + k, left);
    });
  }

  void relax(Stream, const apsp::Step<T>& step) const { pass(step, step.extended); }
  void square(Stream, const apsp::Step<T>& step) const { pass(step, step.right); }

 private:
  using Tile = std::array<Lane, tile_places>;

  /// Calls `f(top, left)` for each tile, which takes so many simple steps for each of its places.
  template <class F>
  static void each_tile(std::int64_t rows, std::int64_t columns, int steps, const F& f) {
    const std::int64_t across = divide_up(columns, tile_side);
    const std::int64_t tiles = divide_up(rows, tile_side) * across;
#pragma omp parallel for schedule(dynamic) num_threads(threads_for(tiles * tile_places * steps))
    for (std::int64_t tile = 0; tile < tiles; ++tile) f(tile / across * tile_side, tile % across * tile_side);
  }

  static Lane* tile_of(std::byte* panel, const apsp::Step<T>& step, std::int64_t vertex, std::int64_t k) {
    return reinterpret_cast<Lane*>(panel) + vertex * step.depth + k * tile_side;
  }

  static int extent(const apsp::Step<T>& step, std::int64_t start) {
    return static_cast<int>(std::min<std::int64_t>(tile_side, step.matrix.n - start));
  }

  static void load(Lane* tile, const apsp::Step<T>& step, std::int64_t top, std::int64_t left) {
    const bool turns = step.is_mirrored(top, left);
    if (turns) std::swap(top, left);
    const int rows = extent(step, top);
    const int columns = extent(step, left);
    if (rows * columns < tile_places) std::fill_n(tile, tile_places, apsp::no_arc<Lane>);
    for (int i = 0; i < rows; ++i) {
      const T* row = step.matrix.entries + (top + i) * step.matrix.stride + left;
      for (int j = 0; j < columns; ++j)
        tile[turns ? j * tile_side + i : i * tile_side + j] = apsp::to_lane<Lane>(row[j]);
    }
  }

  static void lower_matrix(const Tile& tile, const apsp::Step<T>& step, std::int64_t top, std::int64_t left) {
    const int columns = extent(step, left);
    int lowered = 0;
    for (int i = 0; i < extent(step, top); ++i) {
      T* row = step.matrix.entries + (top + i) * step.matrix.stride + left;
#pragma omp simd reduction(| : lowered)
      for (int j = 0; j < columns; ++j) {
        const T sum = tile[i * tile_side + j];
        const int lowers = static_cast<int>(sum < apsp::no_arc<Lane>) & static_cast<int>(sum < row[j]);
        row[j] = lowers != 0 ? sum : row[j];
        lowered |= lowers;
      }
    }
    if (step.changed != nullptr && lowered != 0) atomic_max(step.changed, 1U);
  }

  void multiply(Tile& tile, const apsp::Step<T>& step, std::byte* right, std::int64_t top,
                std::int64_t left) const {
    tile.fill(apsp::no_arc<Lane>);
    for (int k = 0; k < step.depth; k += tile_side) {
      min_plus_.relax_tile(tile.data(), tile_of(step.left, step, top, k), tile_of(right, step, left, k));
    }
  }

  void pass(const apsp::Step<T>& step, std::byte* right) const {
    each_tile(step.matrix.n, step.matrix.n, step.depth / 32, [&](std::int64_t top, std::int64_t left) {
      if (step.is_mirrored(top, left) || (right == step.extended && step.is_pivot(top))) return;
      alignas(64) Tile tile;
      multiply(tile, step, right, top, left);
      lower_matrix(tile, step, top, left);
    });
  }

  MinPlus<Lane> min_plus_{register_widths().front()};
};

/// Copies each entry above the diagonal to its mirror image, in strips that the first cache holds.
template <class T>
void mirror(Stream, apsp::Square<T> matrix) {
  constexpr std::int64_t strip = 8;
#pragma omp parallel for schedule(dynamic, 8) num_threads(threads_for(matrix.n* matrix.n))
  for (std::int64_t top = 0; top < matrix.n; top += strip) {
    const std::int64_t bottom = std::min(top + strip, matrix.n);
    for (std::int64_t j = 0; j < bottom; ++j) {
      for (std::int64_t i = std::max(top, j + 1); i < bottom; ++i) {
        matrix.entries[i * matrix.stride + j] = matrix.entries[j * matrix.stride + i];
      }
    }
  }
}

}  // namespace warpfit::on_cpu
