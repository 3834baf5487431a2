// What the CPU's kernels share: dividing a product among threads, and adding up the parts of long rows.
#pragma once

#include <array>

#include "core/shares.hpp"
#include "model/interval.hpp"
#include "spmv/parts.hpp"

namespace warpfit::on_cpu {

/// The same for every layout, so that the winner, and with it the bits, does not depend on the threads.
inline Work on_threads(Work work, const CsrView& csr, int threads) {
  constexpr std::int64_t least_share = 4096;
  work.blocks = std::clamp<std::int64_t>((csr.entries + csr.rows) / least_share, 1, threads);
  // Threads start and end by taking turns at one cache line.
  work.chain = 2 * (threads - 1);
  return work;
}

/// The sums of so few parts fit on the caller's stack, so that a product needs no scratch.
inline constexpr int most_parts = 512;

/// Cutting only the rows that are longer than this, into parts of at most this, stays within `most_parts`.
inline std::int64_t part_length_for(const CsrView& csr, std::int64_t wanted) {
  return std::max(wanted, divide_up(csr.entries, most_parts / 2));
}

/// `first_vector` is the place in the call's bundle at which `sum` starts.
template <class K>
void leave_part(const Operands<K>& operands, std::uint32_t row, const Part& part, const typename K::Sum& sum,
                int first_vector = 0) {
  PartSlot& slot = static_cast<PartSlot*>(operands.scratch)[part.first + part.index];
  slot.as<typename K::Sum>()[first_vector] = sum;
  slot.row = row;
}

/// Calls `f(operands, share, shares)` on at most `threads` threads, and then writes the rows whose `parts`
/// they left.
template <class K, class F>
void multiply_in_shares(Operands<K> operands, int threads, std::int64_t parts, F f) {
  std::array<PartSlot, most_parts> slots;
  std::fill_n(slots.begin(), parts, PartSlot{});
  operands.scratch = slots.data();
  in_shares(threads, [&](int share, int shares) { f(operands, share, shares); });
  for (std::int64_t i = 0; i < parts;) {
    const std::uint32_t row = slots[i].row;
    typename K::Sum sum{};
    for (; i < parts && slots[i].row == row; ++i) sum.add(*slots[i].as<typename K::Sum>());
    operands.store(row, sum);
  }
}

}  // namespace warpfit::on_cpu
