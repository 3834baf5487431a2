#include <algorithm>
#include <ranges>

#include "spmv/csr/csr.hpp"
#include "spmv/threads.hpp"

namespace warpfit::on_cpu {
namespace {

/// Two sums, so that an addition need not wait for the one before it.
template <class K>
[[gnu::always_inline]] inline typename K::Sum sum_entries(const CsrView& csr, const Operands<K>& operands,
                                                          EntryRange range) {
  const auto* values = static_cast<const typename K::Stored*>(csr.values);
  const auto add = [&](typename K::Sum& sum, std::int64_t i) {
    sum.add_product(operands.decode(values[i]), operands.gather(csr.column[i]));
  };
  typename K::Sum even{};
  typename K::Sum odd{};
  std::int64_t i = range.begin;
  for (; i + 1 < range.end; i += 2) {
    add(even, i);
    add(odd, i + 1);
  }
  if (i < range.end) add(even, i);
  even.add(odd);
  return even;
}

/// Shares are even in entries, counting each row as two more.
std::int64_t first_row_of_share(const CsrView& csr, int share, int shares) {
  const auto cost_before = [&](const std::int64_t& offset) { return offset + 2 * (&offset - csr.offsets); };
  const std::int64_t* end = csr.offsets + csr.rows;
  return std::ranges::lower_bound(csr.offsets, end, cost_before(*end) * share / shares, {}, cost_before) -
         csr.offsets;
}

template <class K>
void multiply_share(const CsrLayout matrix, const Operands<K> operands, int share, int shares) {
  const CsrView& csr = matrix.csr;
  const std::int64_t end = first_row_of_share(csr, share + 1, shares);
  for (std::int64_t row = first_row_of_share(csr, share, shares); row < end; ++row) {
    if (csr.length(row) > matrix.shape.longest_whole) continue;
    operands.store(row, sum_entries(csr, operands, {csr.offsets[row], csr.offsets[row + 1]}));
  }
  for (std::int64_t i = share; i < matrix.part_count; i += shares) {
    const auto [row, part] = matrix.parts[i];
    leave_part(operands, row, part, sum_entries(csr, operands, entries_of_part(csr, row, part)));
  }
}

}  // namespace

void set_csr_kernel(const CsrLayout& matrix, const ValueView& values, spmv::Layout& layout) {
  const int threads = matrix.shape.threads;
  set_multiply<false>(layout, values, [&]<class K>(K) -> spmv::Multiply {
    return [=](const spmv::Call& call) {
      multiply_in_shares(Operands<K>(call, values), threads, matrix.part_count,
                         [&](const Operands<K>& operands, int share, int shares) {
                           multiply_share(matrix, operands, share, shares);
                         });
    };
  });
}

}  // namespace warpfit::on_cpu
