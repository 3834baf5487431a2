#include <array>
#include <string>

#include "spmv/diagonal/diagonal.hpp"

namespace warpfit::on_gpu {

using std::to_string;

spmv::Layout build_diagonal(const Problem& problem, const Diagonals& diagonals, DiagonalLaunch launch) {
  const CsrView csr = problem.csr;
  const ValueCensus census = census_for(problem, diagonals);
  DiagonalView view = shape_of(csr, diagonals);
  const std::int64_t warps = divide_up(csr.rows, warp_size);
  const std::int64_t values_at = warps * warp_size * view.mask_bytes;
  const std::int64_t starts_at = round_up(values_at + csr.entries * census.stored_bytes, 8);
  const bool stores_values = census.stored_bytes > 0;

  spmv::Layout layout;
  auto* masks = layout.allocate<std::byte>(starts_at + (stores_values ? 8 * (warps + 1) : 0), Memory::device);
  auto* starts = reinterpret_cast<std::int64_t*>(masks + starts_at);
  view.masks = masks;
  view.starts = starts;
  view.values = masks + values_at;
  const ValueWriter writer = make_value_writer(problem.stream, csr, census, problem.updatable, layout);
  std::array<std::int32_t, most_diagonals> offsets{};
  std::ranges::copy(diagonals.offsets, offsets.begin());
  for_each(problem.stream, warps * warp_size, [=] __device__(std::int64_t row) {
    std::int64_t entry = csr.offsets[std::min(row, csr.rows)];
    const std::int64_t end = csr.offsets[std::min(row + 1, csr.rows)];
    std::int64_t taken = csr.offsets[row / warp_size * warp_size];
    if (stores_values) one_lane([&] { starts[row / warp_size] = taken; });
    for (int word = 0; word * diagonals_in_word < view.count; ++word) {
      std::uint32_t mask = 0;
      for (int bit = 0; bit < min(diagonals_in_word, view.count - word * diagonals_in_word); ++bit) {
        const bool live = entry < end && csr.column[entry] == row + offsets[word * diagonals_in_word + bit];
        const std::uint32_t lanes = __ballot_sync(all_lanes, live);
        each_lane_of(lanes, [&](int, int rank) {
          if (stores_values) writer.put(masks + values_at, taken + rank, entry);
          mask |= 1U << bit;
          ++entry;
        });
        taken += count_lanes(lanes);
      }
      if (view.mask_bytes == 1) {
        masks[row] = static_cast<std::byte>(mask);
      } else {
        reinterpret_cast<std::uint32_t*>(masks)[view.mask_index(row, word)] = mask;
      }
    }
    if (stores_values && row == csr.rows - 1) starts[warps] = taken;
  });
  layout.description = to_string(view.count) + " diagonals; " +
                       (diagonals.stencil.empty() ? census.description() : "one value for each");
  set_diagonal_kernel(view, diagonals, writer.view, launch, layout);
  return layout;
}

}  // namespace warpfit::on_gpu
