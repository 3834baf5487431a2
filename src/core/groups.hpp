// How the CPU turns pairs into rows or lists of neighbours: one counting pass, and a sort within each group
// that is not in order already. Files mostly are, and a group fits the cache.
#pragma once

#include <cstdint>

namespace warpfit::on_cpu {

/// Pair i puts `member[i]` in the group `key[i]`.
struct KeyedPairs {
  std::int64_t count = 0;
  const std::uint32_t* key = nullptr;
  const std::uint32_t* member = nullptr;
  bool both_ways = false;  ///< It also puts `key[i]` in the group `member[i]`.
  const std::int64_t* offsets =
      nullptr;  ///< Of the keys, if they are known to ascend. One way needs no `key` then.
};

/// Arrays of the caller's, with room for every pair. Payload is std::uint32_t, float or double.
template <class Payload>
struct Groups {
  std::int64_t count = 0;
  std::int64_t* offsets = nullptr;
  std::uint32_t* members = nullptr;
  Payload* payloads = nullptr;  ///< One for each member, or null.

  /// A pair's payload is in `given`, or where that is null is its place among the pairs.
  void fill(const KeyedPairs& pairs, const Payload* given = nullptr) const;

  /// Stable. Every member is less than `bound`.
  void sort(std::int64_t bound) const;

  /// Sorts, and leaves one of equal members, with the least of their payloads. Members are numbers of groups.
  /// Also drops a group's own, unless `keeps_own`, and those that `is_barred`, which may be null. Returns how
  /// many are left.
  std::int64_t make_sets(bool keeps_own, const bool* is_barred = nullptr) const;
};

}  // namespace warpfit::on_cpu
