#include <bit>
#include <set>
#include <string>

#include "spmv/padded/padded.hpp"
#include "spmv/parts.hpp"
#include "spmv/slots.cuh"

namespace warpfit::on_gpu {
namespace {

using std::to_string;

/// Past this many slots the padding costs more than latency, whatever the model's error.
constexpr std::int64_t most_slots = std::int64_t{1} << 24;
constexpr int spreads = 24;

/// How many rows and threads have each spread or a greater one. The last elements are 0.
struct Widths {
  std::uint32_t rows_from[spreads + 1];
  std::uint32_t threads_from[spreads + 1];

  /// The most threads that a row has.
  [[nodiscard]] int widest() const {
    int spread = 0;
    while (rows_from[spread + 1] > 0) ++spread;
    return 1 << spread;
  }
};

constexpr int spread_of(int length_bits, int depth) { return std::max(0, length_bits - bits_for(depth)); }

/// Nothing if the layout would be too large.
std::optional<Widths> widths_of(const RowLengths& lengths, int depth) {
  Widths widths{};
  std::uint64_t rows = 0;
  std::uint64_t threads = 0;
  for (int bin = RowLengths::bins - 1; bin >= 0; --bin) {
    const int spread = spread_of(bin, depth);
    rows += lengths.rows[bin];
    threads += lengths.rows[bin] << spread;
    if (threads * depth > most_slots) return std::nullopt;
    if (spread >= spreads) continue;
    widths.rows_from[spread] = rows;
    widths.threads_from[spread] = threads;
  }
  return widths;
}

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

int column_bytes_of(const CsrView& csr) { return csr.columns <= UINT16_MAX ? 2 : 4; }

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

Work work_of(const Problem& problem, const Widths& widths, PaddedShape shape) {
  const double threads = widths.threads_from[0];
  Work work = problem.vector_work();
  work.blocks = std::ceil(threads / shape.threads);
  work.warps_per_block = shape.threads / warp_size;
  work.registers = 24 + 4 * shape.depth;
  work.bytes +=
      threads * (4 + shape.depth * (column_bytes_of(problem.csr) + problem.features.values.stored_bytes));
  work.instructions = threads / warp_size * (60 + 15 * shape.depth);
  const bool spans_warps = widths.widest() > warp_size;
  work.chain = 2 + work.warps_per_block / 8.0;  // A block holds its place until its slowest warp ends.
  work.longest_chain = 2 + (spans_warps ? 1 : 0) + (widths.widest() > shape.threads ? 4 : 0);
  if (work.blocks <= problem.profile.multiprocessors) work.chain = 2;
  const bool is_uneven = spans_warps || problem.features.sectors_per_entry > 0.14;
  if (is_uneven != shape.holds_next) work.longest_chain += 1;
  return work;
}

/// Powers of two, and the sizes that give each multiprocessor one block or two.
std::set<int> block_sizes(const Widths& widths, int multiprocessors) {
  std::set<int> sizes{128, 256, 512, 1024};
  for (const int blocks : {multiprocessors, 2 * multiprocessors}) {
    const std::int64_t even = divide_up(widths.threads_from[0], blocks);
    const std::int64_t size =
        round_up(std::max<std::int64_t>(even, 1), std::max(+warp_size, widths.widest()));
    if (size <= 1024) sizes.insert(static_cast<int>(size));
  }
  return sizes;
}

}  // namespace

std::optional<std::int64_t> padded_threads(const RowLengths& lengths, int depth) {
  const std::optional<Widths> widths = widths_of(lengths, depth);
  return widths ? std::optional<std::int64_t>(widths->threads_from[0]) : std::nullopt;
}

Padded build_padded(const Problem& problem, PaddedShape shape, spmv::Layout& layout) {
  return build(problem, widths_of(problem.features.lengths, shape.depth).value_or(Widths{}), shape, layout);
}

void offer_padded(const Problem& problem, Candidates& candidates) {
  for (const int depth : {2, 4, 8}) {
    const std::optional<Widths> widths = widths_of(problem.features.lengths, depth);
    if (!widths) continue;
    for (const int threads : block_sizes(*widths, problem.profile.multiprocessors)) {
      for (const bool holds_next : {false, true}) {
        const PaddedShape shape{depth, threads, holds_next};
        const Work work = work_of(problem, *widths, shape);
        candidates.push_back({"padded depth=" + to_string(depth) + " threads=" + to_string(threads) +
                                  (holds_next ? " next=late" : " next=early"),
                              work, streaming_us(problem.profile, 2 * (problem.csr_bytes() + work.bytes), 8),
                              [&problem, shape] {
                                spmv::Layout layout;
                                set_padded_kernel(build_padded(problem, shape, layout), shape, layout);
                                return layout;
                              }});
      }
    }
  }
}

}  // namespace warpfit::on_gpu
