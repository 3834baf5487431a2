#include <bit>
#include <string>

#include "spmv/padded/widths.hpp"
#include "spmv/parts.hpp"
#include "spmv/slots.cuh"

namespace warpfit::on_gpu {
namespace {

using std::to_string;

Temporary<std::uint32_t> rows_by_falling_spread(Stream stream, const CsrView& csr, int depth) {
  Temporary<std::uint32_t> order(stream, csr.rows);
  const Temporary<std::uint32_t> keys(stream, csr.rows);
  for_each(stream, csr.rows, [=, order = order.data(), keys = keys.data()] __device__(std::int64_t row) {
    order[row] = row;
    keys[row] = spreads - spread_of(bits_for(csr.length(row)), depth);
  });
  sort_pairs(stream, keys.data(), order.data(), csr.rows, spread_bits);
  return order;
}

Padded build(const Problem& problem, const Widths& widths, PaddedShape shape, spmv::Layout& layout) {
  const CsrView csr = problem.csr;
  const int depth = shape.depth;
  const auto blocks_from = [&](int spread) { return divide_up(widths.threads_from[spread], shape.threads); };
  const std::int64_t threads = blocks_from(0) * shape.threads;
  const int column_bytes = column_bytes_of(csr);
  const int value_bytes = problem.features.values.stored_bytes;

  const std::int64_t bytes = threads * (4 + depth * (column_bytes + value_bytes));
  auto* tags = reinterpret_cast<std::uint32_t*>(layout.allocate<std::byte>(bytes, Memory::device));
  auto* columns = reinterpret_cast<std::byte*>(tags + threads);
  std::byte* values = columns + threads * depth * column_bytes;
  fill(problem.stream, values, 0, threads * depth * value_bytes);
  const ValueWriter writer =
      make_value_writer(problem.stream, csr, problem.features.values, problem.updatable, layout);
  const Temporary<std::uint32_t> sorted = rows_by_falling_spread(problem.stream, csr, depth);
  for_each(problem.stream, threads, [=, order = sorted.data()] __device__(std::int64_t thread) {
    int spread = 0;
    while (thread < widths.threads_from[spread + 1]) ++spread;
    const std::int64_t rank =
        widths.rows_from[spread + 1] + ((thread - widths.threads_from[spread + 1]) >> spread);
    const std::uint32_t row = rank < csr.rows ? order[rank] : no_row;
    tags[thread] = row << spread_bits | spread;
    for (int slot = 0; slot < depth; ++slot) {
      const auto place = [&](int bytes) {
        return slot_index(thread % warp_size, warp_size, thread / warp_size * depth + slot, depth, bytes);
      };
      const std::int64_t within = (slot << spread) + thread % (1 << spread);
      const bool live = row != no_row && within < csr.length(row);
      write_narrowed(columns, place(column_bytes), column_bytes,
                     live ? csr.column[csr.offsets[row] + within] : UINT32_MAX);
      if (live) writer.put(values, place(value_bytes), csr.offsets[row] + within);
    }
  });

  const int block_bits = std::countr_zero(static_cast<unsigned>(shape.threads));
  layout.scratch_bytes = blocks_from(block_bits + 1) * sizeof(Mailbox);
  layout.description = to_string(threads) + " threads of " + to_string(depth) + " slots; " +
                       problem.features.values.description();
  const PaddedView view{tags,
                        columns,
                        values,
                        static_cast<std::uint32_t>(blocks_from(warp_bits + 1)),
                        static_cast<std::uint8_t>(block_bits),
                        static_cast<std::uint8_t>(column_bytes),
                        shape.holds_next};
  return {view, writer.view, blocks_from(0)};
}

}  // namespace

Padded build_padded(const Problem& problem, PaddedShape shape, spmv::Layout& layout) {
  return build(problem, widths_of(problem.features.lengths, shape.depth).value_or(Widths{}), shape, layout);
}

}  // namespace warpfit::on_gpu
