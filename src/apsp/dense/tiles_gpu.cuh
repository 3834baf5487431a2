// The GPU's half of tiles.hpp. Both panels have a row for each pivot, or in 16 bits for each two.
#pragma once

#include "apsp/dense/tiles.hpp"
#include "core/overlap.cuh"
#include "core/side.hpp"
#include "primitives/min_plus.cuh"

namespace warpfit::on_gpu {

template <class Lane>
struct Lanes {
  using Form = std::conditional_t<std::is_same_v<Lane, float>, PositiveFloats, AnySign<Lane>>;
  using Word = Lane;
  static constexpr int per_word = 1;
  __device__ static Word join(Lane first, Lane) { return first; }
  __device__ static Lane least_of(Word word) { return word; }
};

template <>
struct Lanes<std::uint16_t> {
  using Form = Halves;
  using Word = std::uint32_t;
  static constexpr int per_word = 2;
  __device__ static Word join(Word first, Word second) { return first | second << 16; }
  __device__ static Word least_of(Word word) { return min(word & 0xffff, word >> 16); }
};

constexpr std::int64_t panel_stride(std::int64_t n) { return round_up(n, 2 * apsp::least_depth); }

/// Each of these kernels reads what the one before it wrote, and is so short that its start counts.
__device__ inline void follow_earlier_kernels() {
  await_earlier_kernels();
  let_next_kernel_start();
}

/// Plain Floyd-Warshall in registers. Each pivot's row and column go through shared memory.
template <class T>
__global__ void __launch_bounds__(tile_threads, 1) close_tile_kernel(apsp::Square<T> matrix) {
  using Tile = MinPlusTile<T, 1>;
  __shared__ Quad<T> pivot_row[2][Tile::side / 4];
  __shared__ Quad<T> pivot_column[2][Tile::side / 4];
  follow_earlier_kernels();
  Tile tile;
  tile.each([&](T& entry, int i, int j) { entry = apsp::lane_at<T>(matrix, Tile::row(i), Tile::column(j)); });
  const auto& d = tile.least;
  for (int four = 0; 4 * four < matrix.n; ++four) {
#pragma unroll
    for (int k = 0; k < 4; ++k) {
      if (thread_row() == four) pivot_row[k % 2][thread_column()] = {d[k][0], d[k][1], d[k][2], d[k][3]};
      if (thread_column() == four) pivot_column[k % 2][thread_row()] = {d[0][k], d[1][k], d[2][k], d[3][k]};
      __syncthreads();
      const Quad<T> to_pivot = pivot_column[k % 2][thread_row()];
      const Quad<T> from_pivot = pivot_row[k % 2][thread_column()];
      tile.each([&](T& entry, int i, int j) { entry = add_min(entry, to_pivot.at[i], from_pivot.at[j]); });
    }
  }
  tile.each([&](T entry, int i, int j) {
    if (Tile::row(i) >= matrix.n || Tile::column(j) >= matrix.n) return;
    matrix.entries[Tile::row(i) * matrix.stride + Tile::column(j)] = entry;
  });
}

/// A block takes one tile to one panel, and turns it over if it lies in the pivots' columns.
template <class T, class Lane>
__global__ void __launch_bounds__(tile_threads) pack_kernel(apsp::Step<T> step, unsigned across) {
  using Word = typename Lanes<Lane>::Word;
  constexpr int side = apsp::least_depth;
  constexpr int per_word = Lanes<Lane>::per_word;
  __shared__ Word lanes[side][side + 1];
  follow_earlier_kernels();
  const std::int64_t stride = panel_stride(step.matrix.n);
  const bool is_left = blockIdx.x % 2 == 0;
  const std::int64_t vertex = std::int64_t{blockIdx.x / 2 % across} * side;
  const int k = static_cast<int>(blockIdx.x / 2 / across) * side;
  if (vertex >= stride || k >= step.depth) return;
  const std::int64_t pivot = step.first + k;
  const bool turns = is_left ? !step.is_mirrored(vertex, pivot) : step.is_mirrored(pivot, vertex);
  const unsigned x = threadIdx.x % side;
#pragma unroll
  for (int above = 0; above < side; above += tile_threads / side) {
    const unsigned y = above + threadIdx.x / side;
    (turns ? lanes[x][y] : lanes[y][x]) =
        apsp::lane_at<Lane>(step.matrix, (turns ? vertex : pivot) + y, (turns ? pivot : vertex) + x);
  }
  __syncthreads();
  Word* panel = reinterpret_cast<Word*>(is_left ? step.left : step.right) + k / per_word * stride + vertex;
  for (unsigned y = threadIdx.x / side; y < side / per_word; y += tile_threads / side) {
    panel[y * stride + x] = Lanes<Lane>::join(lanes[y * per_word][x], lanes[y * per_word + per_word - 1][x]);
  }
}

enum class Pass : std::uint8_t { extend_rows, relax, square };

/// A block's part of a pass: one tile.
template <class T, class Lane, int quads>
struct TileProduct {
  using Word = typename Lanes<Lane>::Word;
  using Tile = MinPlusTile<Word, quads>;
  static constexpr int per_word = Lanes<Lane>::per_word;

  const apsp::Step<T>& step;
  std::int64_t top;
  std::int64_t left;
  Tile tile;

  __device__ void multiply(const std::byte* right) {
    const std::int64_t stride = panel_stride(step.matrix.n);
    tile.fill(Lanes<Lane>::join(apsp::no_arc<Lane>, apsp::no_arc<Lane>));
    tile.template relax<typename Lanes<Lane>::Form>({reinterpret_cast<const Word*>(step.left) + top, stride},
                                                    {reinterpret_cast<const Word*>(right) + left, stride},
                                                    step.depth / per_word / slab_depth,
                                                    shared_as<typename Tile::Shared>());
    tile.each([](Word& word, int, int) { word = Lanes<Lane>::least_of(word); });
  }

  __device__ void write_extended() {
    const std::int64_t stride = panel_stride(step.matrix.n);
    Word* panel = reinterpret_cast<Word*>(step.extended) + (top - step.first) / per_word * stride + left;
    tile.each([&](Word word, int i, int j) {
      if (i % per_word != 0) return;
      panel[Tile::row(i) / per_word * stride + Tile::column(j)] =
          Lanes<Lane>::join(word, tile.least[i | (per_word - 1)][j]);
    });
  }

  /// All loads come before any store, so that they travel together.
  __device__ void lower_matrix() {
    const auto rows = static_cast<int>(std::min<std::int64_t>(step.matrix.n - top, +Tile::side));
    const auto columns = static_cast<int>(std::min<std::int64_t>(step.matrix.n - left, +Tile::side));
    T* corner = step.matrix.entries + top * step.matrix.stride + left;
    const auto entry = [&](int i, int j) -> T& {
      return corner[Tile::row(i) * step.matrix.stride + Tile::column(j)];
    };
    tile.each([&](Word& word, int i, int j) {
      const T old = Tile::row(i) < rows && Tile::column(j) < columns ? entry(i, j) : T{};
      if (static_cast<T>(word) >= old) word = apsp::no_arc<Lane>;
    });
    bool lowers = false;
    tile.each([&](Word word, int i, int j) {
      if (word >= apsp::no_arc<Lane>) return;
      entry(i, j) = static_cast<T>(word);
      lowers = true;
    });
    if (step.changed != nullptr && lowers) atomic_max(step.changed, 1U);
  }
};

template <class T, class Lane, int quads>
__global__ void __launch_bounds__(tile_threads, quads == 1 && sizeof(T) == 4 ? 3 : 2)
    pass_kernel(const __grid_constant__ apsp::Step<T> step, Pass pass, unsigned across) {
  constexpr std::int64_t side = 64 * quads;
  follow_earlier_kernels();
  const std::int64_t top = (pass == Pass::extend_rows ? step.first : 0) + blockIdx.x / across * side;
  const std::int64_t left = blockIdx.x % across * side;
  if (top >= step.matrix.n) return;
  if (pass == Pass::extend_rows ? left >= panel_stride(step.matrix.n)
                                : left >= step.matrix.n || step.is_mirrored(top, left) ||
                                      (pass == Pass::relax && step.is_pivot(top))) {
    return;
  }
  TileProduct<T, Lane, quads> product{step, top, left};
  product.multiply(pass == Pass::relax ? step.extended : step.right);
  if (quads == 1 && pass == Pass::extend_rows) product.write_extended();
  if (!step.is_mirrored(top, left)) product.lower_matrix();
}

template <class T, class Lane>
class Tiles {
 public:
  Tiles(std::int64_t n, apsp::Blocking blocking)
      : across_(panel_stride(n) / apsp::least_depth),
        pass_across_(divide_up(n, blocking.side)),
        close_(reinterpret_cast<const void*>(&close_tile_kernel<T>), {.blocks = 1, .threads = tile_threads}),
        pack_(reinterpret_cast<const void*>(&pack_kernel<T, Lane>),
              {.blocks = 2 * across_ * (blocking.depth / apsp::least_depth), .threads = tile_threads}),
        extend_(pass_of<1>(across_ * (blocking.depth / apsp::least_depth))),
        pass_(blocking.side == apsp::least_depth ? pass_of<1>(pass_across_ * pass_across_)
                                                 : pass_of<8 / sizeof(T)>(pass_across_ * pass_across_)) {}

  static std::size_t panel_bytes(std::int64_t n, int depth) { return panel_stride(n) * depth * sizeof(Lane); }

  void close_tile(Stream stream, apsp::Square<T> matrix) const { launch(close_, stream, matrix); }
  void pack(Stream stream, const apsp::Step<T>& step) const { launch(pack_, stream, step, across(across_)); }

  void extend_rows(Stream stream, const apsp::Step<T>& step) const {
    launch(extend_, stream, step, Pass::extend_rows, across(across_));
  }

  void relax(Stream stream, const apsp::Step<T>& step) const {
    launch(pass_, stream, step, Pass::relax, across(pass_across_));
  }

  void square(Stream stream, const apsp::Step<T>& step) const {
    launch(pass_, stream, step, Pass::square, across(pass_across_));
  }

 private:
  template <int quads>
  static gpu::Kernel pass_of(std::int64_t blocks) {
    using Shared = typename TileProduct<T, Lane, quads>::Tile::Shared;
    return {reinterpret_cast<const void*>(&pass_kernel<T, Lane, quads>),
            {.blocks = blocks, .threads = tile_threads, .shared_bytes = sizeof(Shared)}};
  }

  static unsigned across(std::int64_t tiles) { return static_cast<unsigned>(tiles); }

  template <class... Arguments>
  static void launch(const gpu::Kernel& kernel, Stream stream, Arguments... arguments) {
    void* addresses[]{&arguments...};
    kernel.launch(addresses, stream);
  }

  std::int64_t across_;
  std::int64_t pass_across_;
  gpu::Kernel close_;
  gpu::Kernel pack_;
  gpu::Kernel extend_;
  gpu::Kernel pass_;
};

/// Copies each tile above the diagonal to its mirror image.
template <class T>
__global__ void __launch_bounds__(tile_threads) mirror_kernel(apsp::Square<T> matrix) {
  __shared__ T entries[warp_size][warp_size + 1];
  if (blockIdx.y > blockIdx.x) return;
  const std::int64_t top = std::int64_t{blockIdx.y} * warp_size;
  const std::int64_t left = std::int64_t{blockIdx.x} * warp_size;
  const int x = this_lane();
  for (unsigned y = threadIdx.x / warp_size; y < warp_size; y += tile_threads / warp_size) {
    if (top + y < left + x && left + x < matrix.n)
      entries[y][x] = matrix.entries[(top + y) * matrix.stride + left + x];
  }
  __syncthreads();
  for (unsigned y = threadIdx.x / warp_size; y < warp_size; y += tile_threads / warp_size) {
    if (top + x < left + y && left + y < matrix.n)
      matrix.entries[(left + y) * matrix.stride + top + x] = entries[x][y];
  }
}

template <class T>
void mirror(Stream stream, apsp::Square<T> matrix) {
  const auto tiles = static_cast<unsigned>(divide_up(matrix.n, warp_size));
  mirror_kernel<<<dim3(tiles, tiles), tile_threads, 0, stream>>>(matrix);
  gpu::check(cudaGetLastError());
}

}  // namespace warpfit::on_gpu
