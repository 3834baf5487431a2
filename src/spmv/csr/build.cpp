#include <utility>

#include "spmv/csr/csr.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

constexpr bool on_device = side_memory == Memory::device;

void list_parts(Stream stream, CsrLayout& matrix, spmv::Layout& layout) {
  const CsrView csr = matrix.csr;
  const CsrShape shape = matrix.shape;
  // One sum counts parts in its high half, and their slots in its low half. A GPU stores a lone part at once.
  const Temporary<std::int64_t> sums(stream, csr.rows + 1);
  std::int64_t* before = sums.data();
  for_each(stream, csr.rows + 1, [=] WARPFIT_KERNEL(std::int64_t row) {
    const std::int64_t length = row < csr.rows ? csr.length(row) : 0;
    const std::int64_t count = length > shape.longest_whole ? divide_up(length, shape.part_length) : 0;
    before[row] = (count << 32) + (on_device && count == 1 ? 0 : count);
  });
  exclusive_sum(stream, before, csr.rows + 1);
  const std::int64_t total = read(stream, before + csr.rows);
  matrix.part_count = total >> 32;
  matrix.slot_count = total & UINT32_MAX;
  auto* parts = layout.allocate<RowPart>(matrix.part_count, side_memory);
  for_each(stream, matrix.part_count, [=] WARPFIT_KERNEL(std::int64_t i) {
    const std::int64_t row = last_at_most(before, csr.rows, i << 32 | UINT32_MAX);
    const std::int64_t first = before[row] >> 32;
    const auto narrow = [](std::int64_t number) { return static_cast<std::uint32_t>(number); };
    parts[i] = {narrow(row),
                {narrow(before[row]), narrow((before[row + 1] >> 32) - first), narrow(i - first)}};
  });
  matrix.parts = parts;
}

}  // namespace

spmv::Layout build_csr(const Problem& problem, CsrShape shape) {
  const Stream stream = problem.stream;
  const CsrView from = problem.csr;
  const int value_bytes = bytes_of(from.type);
  const std::int64_t offsets_at = round_up(from.entries * value_bytes, 8);
  spmv::Layout layout;
  auto* values = layout.allocate<std::byte>(offsets_at + 8 * (from.rows + 1) + 4 * from.entries, side_memory);
  auto* offsets = reinterpret_cast<std::int64_t*>(values + offsets_at);
  auto* columns = reinterpret_cast<std::uint32_t*>(offsets + from.rows + 1);
  const ValueWriter writer =
      make_value_writer(stream, from, {Coding::plain, value_bytes}, problem.updatable, layout);
  copy(stream, offsets, from.offsets, 8 * (from.rows + 1));
  if (on_device || problem.updatable) {
    for_each(stream, from.entries, [=] WARPFIT_KERNEL(std::int64_t i) {
      columns[i] = from.column[i];
      writer.put(values, i, i);
    });
  } else {
    copy(stream, columns, from.column, 4 * from.entries);
    copy(stream, values, from.values, from.entries * value_bytes);
  }

  CsrLayout matrix{{from.rows, from.columns, from.entries, offsets, columns, values, from.type}, shape};
  if (std::cmp_greater(problem.features.lengths.longest, shape.longest_whole))
    list_parts(stream, matrix, layout);
  layout.description = "a copy of the CSR arrays";
  set_csr_kernel(matrix, writer.view, layout);
  return layout;
}

double csr_setup_us(const Problem& problem) {
  return streaming_us(problem.profile, 2 * problem.csr_bytes(), 2);
}

}  // namespace warpfit::WARPFIT_SIDE
