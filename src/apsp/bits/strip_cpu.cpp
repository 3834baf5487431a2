#include "apsp/bits/strip_cpu.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "apsp/relax/widen.hpp"
#include "core/arithmetic.hpp"
#include "primitives/registers.hpp"

namespace warpfit::on_cpu {
namespace {

constexpr int words = StripSearch::width / 32;
using Bits [[gnu::vector_size(StripSearch::width / 8), gnu::may_alias]] = std::uint64_t;
using Word [[gnu::may_alias]] = std::uint32_t;

/// The parts of a search's memory. Each plane has `Bits` for every vertex.
struct Planes {
  Planes(const Buffer& memory, std::int64_t vertices, int most_digits)
      : heard(reinterpret_cast<Bits*>(memory.as<char>().data)),
        fresh(heard + vertices),
        seen(fresh + vertices),
        marks(reinterpret_cast<std::uint64_t*>(seen + (1 + most_digits) * vertices)),
        frontier(reinterpret_cast<std::uint32_t*>(marks + divide_up(vertices, 64))) {}

  Bits* heard;           ///< The sources that have reached a vertex, or will at the next level.
  Bits* fresh;           ///< Those that reached it at this level, by its place in the frontier.
  Bits* seen;            ///< Those whose level is recorded. The planes of the digits follow.
  std::uint64_t* marks;  ///< A bit for each vertex that may have heard something.
  std::uint32_t* frontier;
};

}  // namespace

/// Runs the levels, and tells how many digits they have.
struct StripSearch::Advance {
  /// Records the level of what the marked vertices have heard. Returns the size of the frontier.
  [[gnu::always_inline]] static std::int64_t settle(const Planes planes, std::int64_t vertices,
                                                    std::uint32_t level) {
    std::int64_t size = 0;
    for (std::int64_t first = 0; first < vertices; first += 64) {
      if (planes.marks[first / 64] == 0) continue;
      for (std::uint64_t marks = std::exchange(planes.marks[first / 64], 0); marks != 0; marks &= marks - 1) {
        const std::int64_t vertex = first + std::countr_zero(marks);
        const Bits fresh = planes.heard[vertex] & ~planes.seen[vertex];
        planes.seen[vertex] |= fresh;
        planes.fresh[size] = fresh;
        planes.frontier[size] = static_cast<std::uint32_t>(vertex);
        size += (fresh[0] | fresh[1] | fresh[2] | fresh[3]) != 0;
      }
    }
    for (; level != 0; level &= level - 1) {
      Bits* const digit = planes.seen + (1 + std::countr_zero(level)) * vertices;
      for (std::int64_t i = 0; i < size; ++i) digit[planes.frontier[i]] |= planes.fresh[i];
    }
    return size;
  }

  [[gnu::always_inline]] static void spread(const Planes planes, const apsp::Arcs arcs, std::int64_t size) {
    for (std::int64_t i = 0; i < size; ++i) {
      const Bits fresh = planes.fresh[i];
      const std::int64_t end = arcs.offsets[planes.frontier[i] + 1];
      for (std::int64_t arc = arcs.offsets[planes.frontier[i]]; arc < end; ++arc) {
        const std::uint32_t next = arcs.neighbours[arc];
        planes.heard[next] |= fresh;
        planes.marks[next / 64] |= std::uint64_t{1} << next % 64;
      }
    }
  }

  template <int>
  [[gnu::always_inline]] static void run(const StripSearch* search, const Planes* planes, int* digits) {
    const std::int64_t vertices = search->vertices_;
    for (std::uint32_t level = 0;; ++level) {
      if (std::has_single_bit(level)) {
        std::memset(planes->seen + ++*digits * vertices, 0, vertices * sizeof(Bits));
      }
      const std::int64_t size = settle(*planes, vertices, level);
      if (size == 0 || level == search->hops_.last_level) return;
      spread(*planes, search->arcs_, size);
    }
  }
};

/// Reads the planes across, a tile of vertices and a word of sources at a time.
template <class Answer>
struct StripSearch::Write {
  /// Longer tiles would write longer runs of each row, but leave the first cache.
  static constexpr int tile = 512;
  using Tile = std::array<std::int32_t, tile>;

  /// `gathered` has the word of `seen`, and then of each digit. An unreached vertex gets 2^digits.
  template <int bytes>
  [[gnu::always_inline]] static void read_levels(const Tile* gathered, int digits, int bit, Tile& levels) {
    using Pack = Register<std::int32_t, bytes>::Pack;
    constexpr int packs = 4;
    for (int first = 0; first < tile; first += packs * Register<std::int32_t, bytes>::lanes) {
      const auto* plane = reinterpret_cast<const Pack*>(gathered[0].data() + first);
      Pack level[packs];
      for (int i = 0; i < packs; ++i) level[i] = ~plane[i] >> bit & 1;
      for (int digit = digits; digit > 0; --digit) {
        plane = reinterpret_cast<const Pack*>(gathered[digit].data() + first);
        for (int i = 0; i < packs; ++i) level[i] = level[i] + level[i] + (plane[i] >> bit & 1);
      }
      for (int i = 0; i < packs; ++i) reinterpret_cast<Pack*>(levels.data() + first)[i] = level[i];
    }
  }

  template <int bytes>
  [[gnu::always_inline]] static void run(const StripSearch* search, const Planes* planes, int digits,
                                         const apsp::Block* block, std::span<const std::uint32_t> rows) {
    const std::int64_t vertices = search->vertices_;
    const auto weight = static_cast<Answer>(search->hops_.weight);
    alignas(64) std::array<Tile, 32> gathered;
    alignas(64) Tile levels;
    std::fill_n(gathered.begin(), digits + 1, Tile{});
    for (std::int64_t first = 0; first < vertices; first += tile) {
      const auto count = static_cast<int>(std::min<std::int64_t>(tile, vertices - first));
      for (std::size_t source = 0; source < rows.size(); ++source) {
        for (int plane = 0; source % 32 == 0 && plane <= digits; ++plane) {
          const Word* const from =
              reinterpret_cast<Word*>(planes->seen + plane * vertices + first) + source / 32;
          for (int i = 0; i < count; ++i) gathered[plane][i] = from[i * words];
        }
        if (source + 1 < rows.size()) prefetch_row(block->rows.row<Answer>(rows[source + 1]) + first, count);
        read_levels<bytes>(gathered.data(), digits, static_cast<int>(source % 32), levels);
        widen<bytes>(levels.data(), count, 1 << digits, weight,
                     block->rows.row<Answer>(rows[source]) + first);
      }
    }
  }
};

StripSearch::StripSearch(const apsp::Graph& graph, const apsp::Hops& hops, int register_bytes)
    : arcs_(graph.out(Memory::host)),
      vertices_(graph.vertices),
      hops_(hops),
      register_bytes_(register_bytes),
      memory_(bytes_for(graph.vertices, hops), Memory::host) {}

std::size_t StripSearch::bytes_for(std::int64_t vertices, const apsp::Hops& hops) {
  return vertices * ((3 + hops.planes()) * sizeof(Bits) + sizeof(std::uint32_t)) +
         divide_up(vertices, 64) * 8;
}

void StripSearch::fill(const apsp::Block& block, std::span<const std::uint32_t> rows) {
  const Planes planes(memory_, vertices_, hops_.planes());
  std::memset(planes.heard, 0, vertices_ * sizeof(Bits));
  std::memset(planes.seen, 0, vertices_ * sizeof(Bits));
  std::fill_n(planes.marks, divide_up(vertices_, 64), 0);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t source = block.sources[rows[i]];
    reinterpret_cast<Word*>(planes.heard + source)[i / 32] |= 1U << i % 32;
    planes.marks[source / 64] |= std::uint64_t{1} << source % 64;
  }
  int digits = 0;
  ForRegisters<Advance, const StripSearch*, const Planes*, int*>::of(register_bytes_)(this, &planes, &digits);
  apsp::with_distance_type(block.rows.type, [&]<class Answer>(Answer) {
    ForRegisters<Write<Answer>, const StripSearch*, const Planes*, int, const apsp::Block*,
                 std::span<const std::uint32_t>>::of(register_bytes_)(this, &planes, digits, &block, rows);
  });
}

}  // namespace warpfit::on_cpu
