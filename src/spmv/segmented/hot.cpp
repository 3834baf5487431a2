#include "spmv/segmented/segmented.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

/// One of each `spacing` entries, at a place that varies, or a matrix with even rows would show few columns.
WARPFIT_KERNEL std::uint32_t sampled_column(const CsrView& csr, std::int64_t sample, std::int64_t spacing,
                                            int salt) {
  return csr.column[sample * spacing + hash_bits(2 * sample + salt, 24) % spacing];
}

}  // namespace

HotColumns find_hot_columns(const Problem& problem, std::uint32_t in_block, bool paired) {
  const Stream stream = problem.stream;
  const CsrView csr = problem.csr;
  constexpr int count_bits = 16;
  const std::int64_t spacing = divide_up(csr.entries, 1 << 22);
  const Temporary<std::uint32_t> keys(stream, csr.columns);
  const Temporary<std::uint32_t> ranked(stream, csr.columns);
  std::uint32_t* uses = keys.data();
  std::uint32_t* column = ranked.data();
  fill(stream, uses, 0, csr.columns * sizeof *uses);
  for_each(stream, csr.entries / spacing,
           [=] WARPFIT_KERNEL(std::int64_t i) { atomic_add(&uses[sampled_column(csr, i, spacing, 0)], 1U); });
  for_each(stream, csr.columns, [=] WARPFIT_KERNEL(std::int64_t i) {
    uses[i] = ~std::min(uses[i], (1U << count_bits) - 1);
    column[i] = i;
  });
  sort_pairs(stream, uses, column, csr.columns, count_bits);
  const std::uint32_t in_both = paired ? in_block / 5 : 0;
  const std::uint32_t count = paired ? 2 * in_block - in_both : in_block;
  sort_pairs(stream, column + in_both, uses, count - in_both,
             bits_for(csr.columns));  // Blocks then read x in order.
  HotColumns hot{Buffer(count * sizeof *column, side_memory, stream), {count, in_block, in_both}};
  std::uint32_t* is_hot = uses;
  fill(stream, is_hot, 0, csr.columns * sizeof *is_hot);
  for_each(stream, count, [=, table = hot.columns.as<std::uint32_t>().data] WARPFIT_KERNEL(std::int64_t i) {
    table[i] = column[i];
    is_hot[column[i]] = 1;
  });

  const std::int64_t samples = std::min<std::int64_t>(csr.entries, 1 << 12);
  std::uint32_t* hits = column;
  fill(stream, hits, 0, sizeof *hits);
  for_each(stream, samples, [=] WARPFIT_KERNEL(std::int64_t i) {
    atomic_add(hits, is_hot[sampled_column(csr, i, csr.entries / samples, 1)]);
  });
  hot.share = read(stream, hits) / static_cast<double>(samples);
  return hot;
}

const std::uint32_t* number_columns(Converter& temporaries, std::int64_t columns, const HotColumns& hot) {
  auto* number = temporaries.allocate<std::uint32_t>(columns);
  const std::uint32_t* hot_column = hot.columns.as<std::uint32_t>().data;
  for_each(temporaries.stream, columns,
           [=, count = hot.shape.count] WARPFIT_KERNEL(std::int64_t i) { number[i] = i + count; });
  for_each(temporaries.stream, hot.shape.count,
           [=] WARPFIT_KERNEL(std::int64_t i) { number[hot_column[i]] = i; });
  return number;
}

}  // namespace warpfit::WARPFIT_SIDE
