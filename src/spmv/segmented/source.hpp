// The size of a strip, for those that are built and for the sample that prices them.
#pragma once

#include "spmv/segmented/segmented.hpp"
#ifdef __CUDACC__
#include "spmv/segmented/dictionary.cuh"
#endif

namespace warpfit::WARPFIT_SIDE {

/// 0 if there are more than `most`.
WARPFIT_KERNEL inline int distinct_values(const CsrView& csr, EntryRange range, int most) {
#ifdef __CUDACC__
  return StripDictionary::of_this_warp().collect(csr, range, most);
#else
  KeySet<9> set;
  std::ranges::fill(set.keys, set.vacant);
  int count = 0;
  for (std::int64_t entry = range.begin; entry < range.end; ++entry) {
    const auto [slot, is_new] = set.insert(bits_of(csr.values, entry, bytes_of(csr.type)));
    if (slot < 0 || (is_new && ++count > most)) return 0;
  }
  return count;
#endif
}

/// What strips are made from.
struct Source {
  CsrView csr;
  int value_bytes;
  bool may_code;
  const std::uint32_t* numbers = nullptr;  ///< Of the columns, if some are hot.
  std::uint32_t last_number = 0;

  explicit Source(const Problem& problem)
      : csr(problem.csr),
        value_bytes(problem.features.values.stored_bytes),
        may_code(value_bytes > 1 && !problem.updatable && !is_complex(csr.type)) {}

  [[nodiscard]] WARPFIT_KERNEL EntryRange entries_of(const Cut& cut) const {
    if (cut.part.count > 0) return entries_of_part(csr, cut.row, cut.part);
    return {csr.offsets[cut.row], csr.offsets[cut.row + cut.row_count]};
  }

  /// Sets the fields of the strip that depend on its entries, and returns its size in bytes.
  WARPFIT_KERNEL std::uint32_t measure(Strip& strip, EntryRange range) const {
    const auto entries = static_cast<int>(range.end - range.begin);
    PerLane<std::uint32_t> least;
    PerLane<std::uint32_t> most;
    each_lane([&](int lane) {
      least[lane] = numbers != nullptr ? 0 : UINT32_MAX;
      most[lane] = last_number;
      for (std::int64_t i = range.begin + lane; i < range.end && numbers == nullptr; i += warp_size) {
        least[lane] = std::min(least[lane], csr.column[i]);
        most[lane] = std::max(most[lane], csr.column[i]);
      }
    });
    strip.base = entries > 0 ? lane_min([&](int lane) { return least[lane]; }) : 0;
    const int index_bits =
        bits_for(std::int64_t{(lane_max([&](int lane) { return most[lane]; }) - strip.base) | 1} + 1);
    const int quads = (entries + warp_size * quad - 1) / (warp_size * quad);
    strip.set_entries(quads, quads > 0 ? divide_up(entries, quads * quad) : 0, divide_up(index_bits, 8));

    // Looking values up costs time, so a dictionary has to save a quarter of their bytes.
    const int worthwhile = std::min(+dictionary_size, may_code ? entries * 3 / 4 - entries / value_bytes : 0);
    const int distinct = may_code ? distinct_values(csr, range, worthwhile) : 0;
    if (distinct > 0) strip.set_coded();
    return distinct > 0 ? strip.dictionary_at() + distinct * value_bytes
                        : strip.values_at() + strip.slots() * value_bytes;
  }
};

}  // namespace warpfit::WARPFIT_SIDE
