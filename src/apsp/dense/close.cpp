// Blocked Floyd-Warshall and repeated (min,+) squaring (Duemmler and Egerland, 2015), for both sides.
//
// Floyd-Warshall takes in a block of pivots K at a time. It closes their own block, by the same method with
// fewer pivots. That block times their rows gives the shortest paths out of K, and the columns of K times
// those lower the whole matrix. The columns need no step of their own, since the closed block is already a
// factor.
#include "apsp/dense/close.hpp"

#include "apsp/dense/cubic.hpp"
#include "apsp/dense/narrow.hpp"
#include "core/interruption.hpp"
#include "core/side.hpp"

#ifdef __CUDACC__
#include "apsp/dense/tiles_gpu.cuh"
#else
#include "apsp/dense/tiles_cpu.hpp"
#endif

namespace warpfit::WARPFIT_SIDE {
namespace {

using apsp::least_depth;
using apsp::Narrow;
using apsp::Square;

Profile side_profile() {
#ifdef __CUDACC__
  return gpu_profile();
#else
  return cpu_profile();
#endif
}

template <class T, class Lane>
class Closure {
 public:
  Closure(Stream stream, Square<T> matrix, apsp::Blocking blocking)
      : stream_(stream),
        matrix_(matrix),
        depth_(blocking.depth),
        panel_bytes_(Tiles<T, Lane>::panel_bytes(matrix.n, depth_)),
        panels_(stream, 3 * panel_bytes_),
        tiles_(matrix.n, blocking) {}

  void floyd_warshall() const {
    const auto close_tile = [&](Square<T> tile) { tiles_.close_tile(stream_, tile); };
    if (depth_ == least_depth) return floyd_warshall(tiles_, matrix_, depth_, close_tile);
    const Tiles<T, Lane> inner(depth_, {});
    floyd_warshall(tiles_, matrix_, depth_,
                   [&](Square<T> block) { floyd_warshall(inner, block, least_depth, close_tile); });
  }

  /// Each pass at least doubles the arcs that a known path may have.
  void square() const {
    const Temporary<std::uint32_t> changed(stream_, 1);
    for (std::int64_t arcs = 1; arcs < matrix_.n - 1; arcs *= 2) {
      fill(stream_, changed.data(), 0, sizeof(std::uint32_t));
      for (std::int64_t first = 0; first < matrix_.n; first += depth_) {
        report(first);
        apsp::Step<T> step = step_of(matrix_, first, depth_);
        step.changed = changed.data();
        tiles_.pack(stream_, step);
        tiles_.square(stream_, step);
      }
      if (read(stream_, changed.data()) == 0) return;
    }
  }

 private:
  /// The host keeps step with a long closure on a GPU, which could otherwise not be stopped once queued.
  void report(std::int64_t pivots) const {
    if (matrix_.n >= 1 << 14 && pivots % 1024 == 0) finish(stream_);
    checkpoint("pivots", pivots, matrix_.n);
  }

  [[nodiscard]] apsp::Step<T> step_of(Square<T> matrix, std::int64_t first, int depth) const {
    std::byte* panels = panels_.data();
    return {matrix,
            first,
            static_cast<int>(std::min<std::int64_t>(depth, round_up(matrix.n - first, least_depth))),
            panels,
            panels + panel_bytes_,
            panels + 2 * panel_bytes_};
  }

  template <class CloseBlock>
  void floyd_warshall(const Tiles<T, Lane>& tiles, Square<T> matrix, int depth,
                      const CloseBlock& close_block) const {
    for (std::int64_t first = 0; first < matrix.n; first += depth) {
      if (matrix.n == matrix_.n) report(first);
      Square<T> block = matrix;
      block.entries += first * matrix.stride + first;
      block.n = std::min<std::int64_t>(depth, matrix.n - first);
      close_block(block);
      if (matrix.n <= depth) return;
      const apsp::Step<T> step = step_of(matrix, first, depth);
      tiles.pack(stream_, step);
      tiles.extend_rows(stream_, step);
      tiles.relax(stream_, step);
    }
  }

  Stream stream_;
  Square<T> matrix_;
  int depth_;
  std::size_t panel_bytes_;
  Temporary<std::byte> panels_;
  Tiles<T, Lane> tiles_;
};

template <class Lane, class T>
void close_in_lanes(Stream stream, Square<T> matrix, const apsp::Cubic& method) {
  const Closure<T, Lane> closure(stream, matrix, method.blocking);
  if (method.squares) {
    closure.square();
  } else {
    closure.floyd_warshall();
  }
  if (matrix.symmetric) mirror(stream, matrix);
}

/// False if the matrix still needs its own lanes.
template <class T>
bool close_narrowly(Stream stream, Square<T> matrix, const apsp::Cubic& method) {
  if constexpr (std::is_same_v<T, std::int32_t>) {
    if (method.narrow == Narrow::never || (method.narrow == Narrow::guessed && !looks_narrow(stream, matrix)))
      return false;
    close_in_lanes<std::uint16_t>(stream, matrix, method);
    return method.narrow == Narrow::proven || is_final(stream, matrix);
  } else {
    return false;
  }
}

template <class T>
void mark_unreachable(Stream stream, Square<T> matrix) {
  for_each_strip(stream, matrix.n,
                 [=] WARPFIT_KERNEL(std::int64_t top, std::int64_t bottom, std::int64_t left) {
                   for (std::int64_t i = top; i < bottom; ++i) {
                     T* row = matrix.entries + i * matrix.stride + left;
                     each_lane([&](int lane) {
                       if (left + lane < matrix.n && row[lane] >= apsp::no_arc<T>)
                         row[lane] = matrix.unreachable;
                     });
                   }
                 });
}

}  // namespace

template <class T>
void close(Stream stream, Square<T> matrix, const apsp::Cubic& method) {
  if (matrix.n == 0) return;
  for_each(stream, matrix.n,
           [=] WARPFIT_KERNEL(std::int64_t i) { matrix.entries[i * matrix.stride + i] = 0; });
  if (!close_narrowly(stream, matrix, method)) close_in_lanes<T>(stream, matrix, method);
  if (std::is_integral_v<T> || matrix.unreachable != apsp::no_arc<T>) mark_unreachable(stream, matrix);
}

template <class T>
void close(Stream stream, Square<T> matrix) {
  const apsp::DenseShape shape{matrix.n, element_type<T>(), matrix.symmetric};
  close(stream, matrix, apsp::cheapest_cubic(side_profile(), shape).method);
}

template void close(Stream, Square<float>);
template void close(Stream, Square<float>, const apsp::Cubic&);
template void close(Stream, Square<double>);
template void close(Stream, Square<double>, const apsp::Cubic&);
template void close(Stream, Square<std::int32_t>);
template void close(Stream, Square<std::int32_t>, const apsp::Cubic&);
template void close(Stream, Square<std::int64_t>);
template void close(Stream, Square<std::int64_t>, const apsp::Cubic&);

}  // namespace warpfit::WARPFIT_SIDE
