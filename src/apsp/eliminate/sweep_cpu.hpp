// The CPU's kernel: one batch of lanes from their labels to the answer, for each width of register.
#pragma once

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstring>
#include <utility>

#include "apsp/eliminate/layout.hpp"
#include "primitives/registers.hpp"

namespace warpfit::on_cpu::eliminate {

using namespace apsp::eliminate;
using apsp::infinity;

/// Of a row of the scratch. Longer rows read the weights less often, and leave the cache sooner.
inline constexpr int row_bytes = 128;

template <class T>
inline constexpr int lanes = row_bytes / sizeof(T);

/// One thread's rows and labels.
inline std::size_t thread_bytes(const Layout& layout) {
  return (std::size_t{layout.vertices} + layout.label_pitch) * row_bytes;
}

/// Whole lines of the answer would only push the scratch out of the cache, and be read for nothing.
[[gnu::always_inline]] inline void store_past_cache(void* to, const void* from, std::size_t bytes) {
#ifdef __x86_64__
  for (std::size_t i = 0; i < bytes / sizeof(__m128i); ++i) {
    _mm_stream_si128(static_cast<__m128i*>(to) + i, _mm_loadu_si128(static_cast<const __m128i*>(from) + i));
  }
#else
  std::memcpy(to, from, bytes);
#endif
}

inline void finish_stores() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

template <class T>
struct Batch {
  const Layout& layout;
  const Lanes& lanes;
  const T *core, *away;
  T *labels, *rows;
  apsp::Rows answer;
};

template <class T, int bytes>
class Kernel {
 public:
  [[gnu::always_inline]] static void run(const Batch<T>& batch) {
    for (const Slice& slice : batch.lanes.slices) cross_core(batch, slice);
    for (const Slice& slice : batch.layout.slices) {
      descend(batch, slice);
      take_labels(batch, slice);
    }
    if constexpr (std::is_integral_v<T>) {
      if (batch.answer.type == ElementType::f64) return write_rows<double>(batch);
      if (batch.answer.type == ElementType::f32) return write_rows<float>(batch);
      if (batch.answer.type == ElementType::i64) return write_rows<std::int64_t>(batch);
    }
    write_rows<T>(batch);
  }

 private:
  using Pack = typename Register<T, bytes>::Pack;
  static constexpr int side = Register<T, bytes>::lanes;

  static constexpr int line_bytes = 64;

  /// The answer is turned in runs of so many vertices, which stay in the first cache.
  static constexpr int run_vertices = 128;
  static constexpr int carried = line_bytes / 4;
  static constexpr int tile_pitch = carried + run_vertices;

  /// `rows` by `packs` minima stay in registers.
  template <int rows, int packs>
  [[gnu::always_inline]] static void multiply(Pack (&least)[rows][packs], const Slice& slice,
                                              const T* weights, const std::uint32_t* boundary, const T* in,
                                              std::int64_t pitch) {
    for (int r = 0; r < rows; ++r) {
      for (int j = 0; j < packs; ++j) least[r][j] = Pack{} + infinity<T>;
    }
    for (std::int64_t k = 0; k < slice.width; ++k) {
      const auto* const row = reinterpret_cast<const Pack*>(in + boundary[k] * pitch);
      for (std::int64_t r = 0; r < rows; ++r) {
        for (int j = 0; j < packs; ++j) {
          const Pack sum = weights[r * slice.pitch + k] + row[j];
          const Pack old = least[r][j];
          least[r][j] = old < sum ? old : sum;
        }
      }
    }
  }

  /// So few lanes seldom share a root, so each goes alone.
  [[gnu::always_inline]] static void cross_core(const Batch<T>& batch, const Slice& slice) {
    const Layout& layout = batch.layout;
    constexpr int packs = 8;
    for (std::uint32_t column = 0; column < layout.core; column += packs * side) {
      for (std::int64_t r = 0; r < slice.rows; ++r) {
        Pack least[1][packs];
        multiply(least, slice, batch.labels + slice.weights + r * slice.pitch,
                 layout.boundary_rows.data() + slice.boundary, batch.core + column, layout.core_pitch);
        auto* const to = reinterpret_cast<Pack*>(batch.labels + (slice.first_row + r) * slice.pitch + column);
        for (int j = 0; j < packs; ++j) to[j] = least[0][j];
      }
    }
  }

  [[gnu::always_inline]] static void descend(const Batch<T>& batch, const Slice& slice) {
    // AVX-512 has 32 registers, and the others 16.
    constexpr int packs = bytes == 64 ? std::min(2, row_bytes / bytes) : 1;
    for (int lane = 0; lane < lanes<T>; lane += packs * side) {
      Pack least[slice_rows][packs];
      multiply(least, slice, batch.away + slice.weights, batch.layout.boundary_rows.data() + slice.boundary,
               batch.rows + lane, lanes<T>);
      auto* const to = reinterpret_cast<Pack*>(batch.rows + std::int64_t{slice.first_row} * lanes<T> + lane);
#pragma GCC unroll 8
      for (std::uint32_t r = 0; r < slice_rows; ++r) {
        if (r >= slice.rows) break;
        for (int j = 0; j < packs; ++j) to[r * (lanes<T> / side) + j] = least[r][j];
      }
    }
  }

  /// The route to a lane in the slice's own subtree need not touch the boundary.
  [[gnu::always_inline]] static void take_labels(const Batch<T>& batch, const Slice& slice) {
    const std::uint32_t* const places = batch.lanes.places.data();
    std::uint32_t nearest = none;
    for (int lane = 0; lane < lanes<T>; ++lane) nearest = std::min(nearest, places[lane] - slice.place);
    if (nearest >= slice.places) return;
    for (int lane = 0; lane < lanes<T>; ++lane) {
      if (!slice.is_above(places[lane])) continue;
      const T* const label = batch.labels + std::int64_t{batch.lanes.labels[lane]} * batch.layout.label_pitch;
      for (std::int64_t r = 0; r < slice.rows; ++r) {
        T& entry = batch.rows[(slice.first_row + r) * lanes<T> + lane];
        entry = std::min(entry, label[slice.label + r]);
      }
    }
  }

  /// Interleaving the halves of a square, once for each bit of its side, transposes it.
  template <std::size_t... i>
  [[gnu::always_inline]] static void transpose(Pack (&square)[side], std::index_sequence<i...>) {
#pragma GCC unroll 4
    for (int done = 1; done < side; done *= 2) {
      Pack mixed[side];
#pragma GCC unroll 8
      for (int j = 0; j < side / 2; ++j) {
        const Pack a = square[j];
        const Pack b = square[j + side / 2];
        mixed[2 * j] = __builtin_shufflevector(a, b, (i / 2 + i % 2 * side)...);
        mixed[2 * j + 1] = __builtin_shufflevector(a, b, (side / 2 + i / 2 + i % 2 * side)...);
      }
#pragma GCC unroll 16
      for (int j = 0; j < side; ++j) square[j] = mixed[j];
    }
  }

  /// Rows start anywhere within a line, so each run first finishes the line that the last one left open.
  template <class Answer>
  [[gnu::always_inline]] static void write_rows(const Batch<T>& batch) {
    constexpr std::int64_t line = line_bytes / sizeof(Answer);
    const std::int64_t vertices = batch.layout.vertices;
    const std::int64_t count = std::ssize(batch.lanes.labels);
    alignas(line_bytes) T tile[lanes<T>][tile_pitch];
    for (std::int64_t first = 0; first < vertices; first += run_vertices) {
      const std::int64_t end = std::min(first + run_vertices, vertices);
      for (std::int64_t vertex = first; vertex < end; vertex += side) {
        for (int lane = 0; lane < count; lane += side)
          turn(batch, vertex, lane, &tile[lane][carried + vertex - first]);
      }
      for (std::int64_t lane = 0; lane < count; ++lane) {
        Answer* const row = batch.answer.template row<Answer>(lane);
        const auto entry = [&](std::int64_t vertex) {
          return apsp::as_answer<Answer>(tile[lane][carried + vertex - first]);
        };
        const std::int64_t skew = reinterpret_cast<std::uintptr_t>(row) / sizeof(Answer) % line;
        std::int64_t vertex = first == 0 ? 0 : first - skew;
        for (; vertex < std::min(end, (line - skew) % line); ++vertex) row[vertex] = entry(vertex);
        for (; vertex + line <= end; vertex += line)
          write_line(row + vertex, &tile[lane][carried + vertex - first]);
        for (; end == vertices && vertex < end; ++vertex) row[vertex] = entry(vertex);
        std::memcpy(tile[lane], tile[lane] + run_vertices, carried * sizeof(T));
      }
    }
    finish_stores();
  }

  template <class Answer>
  [[gnu::always_inline]] static void write_line(Answer* to, const T* from) {
    constexpr int count = std::min<int>(side, bytes / sizeof(Answer));
    using In = typename Register<T, count * sizeof(T)>::Pack;
    using Out = typename Register<Answer, count * sizeof(Answer)>::Pack;
    for (int i = 0; i < line_bytes / static_cast<int>(sizeof(Answer)); i += count) {
      Out out = __builtin_convertvector(*reinterpret_cast<const In*>(from + i), Out);
      if constexpr (std::is_integral_v<T>) {
        const In far = *reinterpret_cast<const In*>(from + i) >= infinity<T>;
        out = __builtin_convertvector(far, decltype(out < out)) ? Out{} + unreachable<Answer> : out;
      }
      store_past_cache(to + i, &out, sizeof out);
    }
  }

  [[gnu::always_inline]] static void turn(const Batch<T>& batch, std::int64_t vertex, int lane, T* to) {
    const std::uint32_t* const row_of_vertex = batch.layout.row_of_vertex.data();
    const std::int64_t last = batch.layout.vertices - 1;
    Pack square[side];
#pragma GCC unroll 16
    for (int i = 0; i < side; ++i) {
      const std::int64_t row = row_of_vertex[std::min(vertex + i, last)];
      const std::int64_t later = row_of_vertex[std::min(vertex + i + run_vertices / 4, last)];
      __builtin_prefetch(batch.rows + later * lanes<T> + lane);
      square[i] = *reinterpret_cast<const Pack*>(batch.rows + row * lanes<T> + lane);
    }
    transpose(square, std::make_index_sequence<side>());
#pragma GCC unroll 16
    for (int i = 0; i < side; ++i) *reinterpret_cast<Pack*>(to + i * tile_pitch) = square[i];
  }
};

template <class T>
struct Descend {
  template <int bytes>
  [[gnu::always_inline]] static void run(const Batch<T>& batch) {
    Kernel<T, bytes>::run(batch);
  }
};

}  // namespace warpfit::on_cpu::eliminate
