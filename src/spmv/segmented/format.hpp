// The segmented layout, for large matrices with no pattern. It gives every lane the same number of entries,
// whatever the lengths of the rows, and keeps the rows in their order.
//
// A strip is the work of one warp: neighbouring rows, or a part of a long one. Its entries, in CSR order, are
// dealt to the lanes in runs of equal depth, and then reordered within each row. Each lane has a word whose
// bits mark where rows end. The last lane's run is padded with entries that follow the last mark, so that
// their sum is dropped. A strip's bytes are:
//
//   ends        the lanes' words
//   notes       a Part, or a bit for each row that has entries; absent if neither is needed
//   indices     distances from the strip's base column, as slots; 3-byte ones as 2 bytes, and then 1
//   values      as slots; in a coded strip they are bytes
//   dictionary  of a coded strip
#pragma once

#include <cstddef>
#include <cstdint>

#include "spmv/parts.hpp"

namespace warpfit::WARPFIT_SIDE {

inline constexpr int quad = 4;  ///< A lane loads this many slots at once.
inline constexpr int most_strip_depth = 32;
inline constexpr int most_strip_rows = 256;
inline constexpr int strip_alignment = 32;

/// Whole words, which a warp takes apart in few instructions.
struct alignas(16) Strip {
  std::uint32_t place;  ///< In units of strip_alignment.
  std::uint32_t row;
  std::uint32_t base;
  std::uint32_t shape;

  constexpr void set_rows(std::uint32_t count, bool is_part, bool has_empty_rows) {
    shape |= count << 23 | (is_part ? 1U : 0) << 16 | (has_empty_rows ? 1U : 0) << 17;
  }
  constexpr void set_entries(std::uint32_t quads, std::uint32_t lanes, std::uint32_t index_bytes) {
    shape |= index_bytes << 12 | quads << 8 | lanes;
  }
  constexpr void set_coded() { shape |= 1U << 18; }

  [[nodiscard]] constexpr std::uint32_t lanes() const { return shape & 0xff; }  ///< Those that have entries.
  [[nodiscard]] constexpr std::uint32_t quads() const { return shape >> 8 & 0xf; }
  [[nodiscard]] constexpr std::uint32_t index_bytes() const { return shape >> 12 & 0xf; }
  [[nodiscard]] constexpr bool is_part() const { return (shape & 1U << 16) != 0; }
  [[nodiscard]] constexpr bool has_empty_rows() const { return (shape & 1U << 17) != 0; }
  [[nodiscard]] constexpr bool has_notes() const { return (shape & 3U << 16) != 0; }
  [[nodiscard]] constexpr bool is_coded() const { return (shape & 1U << 18) != 0; }
  [[nodiscard]] constexpr std::uint32_t row_count() const { return shape >> 23; }
  [[nodiscard]] constexpr std::uint32_t slots() const { return quads() * quad * lanes(); }

  // In bytes from the strip's start.
  static constexpr std::uint32_t notes_at = warp_size * sizeof(std::uint32_t);
  [[nodiscard]] constexpr std::uint32_t indices_at() const {
    return notes_at + (has_notes() ? most_strip_rows / 8 : 0);
  }
  [[nodiscard]] constexpr std::uint32_t third_bytes_at() const { return indices_at() + 2 * slots(); }
  [[nodiscard]] constexpr std::uint32_t values_at() const {
    return aligned(indices_at() + index_bytes() * slots());
  }
  [[nodiscard]] constexpr std::uint32_t dictionary_at() const { return aligned(values_at() + slots()); }

 private:
  static constexpr std::uint32_t aligned(std::uint32_t bytes) {
    return (bytes + strip_alignment - 1) / strip_alignment * strip_alignment;
  }
};

/// Indices below `count` stand for hot columns, and all others are moved up by that much.
struct HotShape {
  std::uint32_t count = 0;
  std::uint32_t in_block = 0;  ///< Less than `count` if two blocks share them.
  std::uint32_t in_both = 0;   ///< The first, which each block of a pair holds.

  [[nodiscard]] constexpr bool is_paired() const { return in_block < count; }
};

struct SegmentedView {
  const Strip* strips = nullptr;  ///< One more follows the last, with the place where the bytes end.
  const std::byte* bytes = nullptr;
  const std::uint32_t* firsts = nullptr;  ///< The strip at which each block starts, and then their count.
  std::uint32_t most_sums = 0;            ///< The most rows with entries that a strip has.

  HotShape hot;
  const std::uint32_t* hot_columns = nullptr;

  [[nodiscard]] constexpr const std::byte* start_of(std::uint32_t place) const {
    return bytes + std::uint64_t{place} * strip_alignment;
  }
};

}  // namespace warpfit::WARPFIT_SIDE
