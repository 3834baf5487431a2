#include "spmv/segmented/source.hpp"

namespace warpfit::WARPFIT_SIDE {

double strip_bytes_per_entry(const Problem& problem) {
  const Source source(problem);
  const std::int64_t length = std::min<std::int64_t>(source.csr.entries, warp_size * most_strip_depth);
  if (length == 0) return 0;
  const std::int64_t samples = std::min<std::int64_t>(64, source.csr.entries / length);
  const Temporary<std::uint32_t> total(problem.stream, 1);
  fill(problem.stream, total.data(), 0, sizeof(std::uint32_t));
  for_each_warp(problem.stream, samples, [=, total = total.data()] WARPFIT_KERNEL(std::int64_t i) {
    const std::int64_t begin = source.csr.entries / samples * i;
    Strip strip{};
    const std::uint32_t bytes = source.measure(strip, {begin, begin + length});
    one_lane([&] { atomic_add(total, bytes); });
  });
  return read(problem.stream, total.data()) / static_cast<double>(samples * length);
}

}  // namespace warpfit::WARPFIT_SIDE
