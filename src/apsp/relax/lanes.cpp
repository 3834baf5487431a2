#include "apsp/relax/lanes.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <utility>

#include "apsp/relax/key.hpp"
#include "apsp/relax/waiting.hpp"
#include "apsp/relax/widen.hpp"
#include "primitives/registers.hpp"

namespace warpfit::on_cpu {
namespace {

template <int bytes>
using Words [[gnu::vector_size(bytes)]] = long long;

// Vector types have no test of a whole register.
inline bool has_bits(const Words<16>& words) { return (words[0] | words[1]) != 0; }

#ifdef __x86_64__
[[gnu::target("avx2")]] inline bool has_bits(const Words<32>& words) {
  return _mm256_testz_si256(words, words) == 0;
}

[[gnu::target("avx512f")]] inline bool has_bits(const Words<64>& words) {
  return _mm512_test_epi32_mask(words, words) != 0;
}
#endif

/// One vertex's distances.
template <class T, int bytes>
struct Line {
  using Pack = Register<T, bytes>::Pack;

  /// Returns whether any lane shrank.
  [[gnu::always_inline]] bool relax(const Line& from, T weight) {
    Words<bytes> changes{};
    for (int i = 0; i < line_bytes / bytes; ++i) {
      const Pack old = packs[i];
      const Pack offer = from.packs[i] + weight;
      const Pack least = offer < old ? offer : old;
      packs[i] = least;
      changes |= reinterpret_cast<Words<bytes>>(least) ^ reinterpret_cast<Words<bytes>>(old);
    }
    return has_bits(changes);
  }

  Pack packs[line_bytes / bytes];
};

}  // namespace

template <class T>
struct LaneSearch<T>::Kernel {
  using Key = apsp::Key<T>;
  using Vertices = std::span<const std::uint32_t>;

  template <class Line>
  [[gnu::always_inline]] static bool sweep(const LaneSearch& search, Line* lines, Vertices sources) {
    const auto [offsets, neighbours, untyped] = search.arcs_;
    const T* const weights = static_cast<const T*>(untyped);
    bool* const waits = search.keys_.template as<bool>().data;
    std::fill_n(waits, search.vertices_, false);
    for (const std::uint32_t source : sources) waits[source] = true;
    for (std::int64_t looks = 0, before = -1; looks > before;) {
      before = looks += search.vertices_;
      if (looks > search.patience_) return false;
      for (std::int64_t vertex = 0, vertices = search.vertices_; vertex < vertices; ++vertex) {
        if (!waits[vertex]) continue;
        waits[vertex] = false;
        const Line from = lines[vertex];
        const std::int64_t end = offsets[vertex + 1];
        looks += end - offsets[vertex];
        for (std::int64_t arc = offsets[vertex]; arc < end; ++arc) {
          waits[neighbours[arc]] |= lines[neighbours[arc]].relax(from, weights[arc]);
        }
      }
    }
    return true;
  }

  /// A waiting vertex's key is at most the least of its distances that have shrunk.
  template <class Line>
  [[gnu::always_inline]] static bool go_nearest_first(const LaneSearch& search, Line* lines,
                                                      Vertices sources) {
    constexpr Key idle = ~Key{0};
    constexpr std::size_t ahead = 2;
    const auto [offsets, neighbours, untyped] = search.arcs_;
    const T* const weights = static_cast<const T*>(untyped);
    Key* const keys = search.keys_.template as<Key>().data;
    std::uint32_t* const waiting = search.lists_.template as<std::uint32_t>().data;
    std::fill_n(keys, search.vertices_, idle);
    std::size_t count = 0;
    for (const std::uint32_t source : sources) {
      if (std::exchange(keys[source], 0) == idle) waiting[count++] = source;
    }
    for (std::int64_t looks = 0; count > 0;) {
      looks += static_cast<std::int64_t>(count);
      if (looks > search.patience_) return false;
      Vertices ready = take_nearest(keys, waiting, count, waiting + search.vertices_ + 1);
      std::uint32_t* last = waiting + count;
      for (; !ready.empty(); ready = ready.subspan(1)) {
        prefetch_arcs<T>(search.arcs_, ready);
        if (ready.size() > ahead) {
          const std::int64_t end = offsets[ready[ahead] + 1];
          for (std::int64_t arc = offsets[ready[ahead]]; arc < end; ++arc)
            __builtin_prefetch(lines + neighbours[arc]);
        }
        const Line from = lines[ready[0]];
        const T distance = std::bit_cast<T>(std::exchange(keys[ready[0]], idle));
        const std::int64_t end = offsets[ready[0] + 1];
        looks += end - offsets[ready[0]];
        for (std::int64_t arc = offsets[ready[0]]; arc < end; ++arc) {
          const std::uint32_t next = *last = neighbours[arc];
          const bool shrank = lines[next].relax(from, weights[arc]);
          const Key old = keys[next];
          keys[next] = std::min(old, std::bit_cast<Key>(distance + weights[arc]) | (Key{shrank} - 1));
          last += shrank & (old == idle);
        }
      }
      count = last - waiting;
    }
    return true;
  }

  /// A tile of lines stays in the first cache while each row takes its lane.
  template <int bytes, class Answer>
  [[gnu::always_inline]] static void write(const LaneSearch& search, const apsp::Rows answer, Vertices rows) {
    constexpr std::int64_t tile = 256;
    for (std::int64_t first = 0; first < search.vertices_; first += tile) {
      const std::int64_t count = std::min(tile, search.vertices_ - first);
      for (std::size_t lane = 0; lane < rows.size(); ++lane) {
        const T* const from = search.lines_.template as<T>().data + first * width + lane;
        Answer* const to = answer.row<Answer>(rows[lane]) + first;
        prefetch_row(to, count);
        T column[tile];
        for (std::int64_t i = 0; i < count; ++i) column[i] = from[i * width];
        widen<bytes>(column, count, search.unseen_, Answer{1}, to);
      }
    }
  }

  template <int bytes>
  [[gnu::always_inline]] static void run(const LaneSearch* search, const apsp::Block* block, Vertices rows,
                                         bool* done) {
    T* const distances = search->lines_.template as<T>().data;
    std::fill_n(distances, search->vertices_ * width, search->unseen_);
    std::uint32_t sources[width];
    for (std::size_t lane = 0; lane < rows.size(); ++lane) {
      sources[lane] = block->sources[rows[lane]];
      distances[std::int64_t{sources[lane]} * width + lane] = 0;
    }
    auto* const lines = reinterpret_cast<Line<T, bytes>*>(distances);
    *done = search->order_ == LaneOrder::sweeps ? sweep(*search, lines, {sources, rows.size()})
                                                : go_nearest_first(*search, lines, {sources, rows.size()});
    if (!*done) return;
    if constexpr (std::is_integral_v<T>) {
      if (block->rows.type == ElementType::f64) return write<bytes, double>(*search, block->rows, rows);
      if (block->rows.type == ElementType::f32) return write<bytes, float>(*search, block->rows, rows);
      if (block->rows.type == ElementType::i64) return write<bytes, std::int64_t>(*search, block->rows, rows);
    }
    write<bytes, T>(*search, block->rows, rows);
  }
};

template <class T>
LaneSearch<T>::LaneSearch(const apsp::Arcs& arcs, std::int64_t vertices, double limit, LaneOrder order,
                          std::int64_t patience, int register_bytes)
    : arcs_(arcs),
      vertices_(vertices),
      unseen_(apsp::distance_of<T>(apsp::unseen_key<T>(limit))),
      order_(order),
      patience_(patience),
      register_bytes_(register_bytes),
      lines_(vertices * line_bytes, Memory::host),
      keys_(vertices * sizeof(T), Memory::host),
      lists_(2 * (vertices + 1) * sizeof(std::uint32_t), Memory::host) {}

template <class T>
bool LaneSearch<T>::fill(const apsp::Block& block, std::span<const std::uint32_t> rows) {
  bool done = false;
  ForRegisters<Kernel, const LaneSearch*, const apsp::Block*, std::span<const std::uint32_t>, bool*>::of(
      register_bytes_)(this, &block, rows, &done);
  return done;
}

template class LaneSearch<std::int32_t>;
template class LaneSearch<float>;
template class LaneSearch<double>;

}  // namespace warpfit::on_cpu
