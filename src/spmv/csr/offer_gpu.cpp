#include <string>

#include "spmv/csr/csr.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

// Longer runs would leave warps idle at the end, and shorter ones would queue to join.
constexpr int most_lane_entries = 32;
constexpr int part_length = warp_size * most_lane_entries;

CsrShape shape_of(int spread, int bundle_bits) {
  return {csr_block_threads, most_lane_entries << spread, part_length, spread, bundle_bits};
}

}  // namespace

void offer_warp_csr(const Problem& problem, Candidates& candidates) {
  const int spread = std::min(+warp_bits, bits_for(std::llround(problem.features.mean_length / 4)));
  const double warps =
      std::ceil(problem.rows() * (1 << spread) / warp_size) + problem.entries() / part_length / 8;
  Work work = problem.vector_work();
  work.warps_per_block = csr_block_threads / warp_size;
  work.blocks = std::ceil(warps / work.warps_per_block);
  work.registers = 40;
  work.bytes = 1.2 * (work.bytes + problem.csr_bytes());
  work.instructions = problem.entries() * 1.2 + warps * 120;
  work.chain = 6;
  work.longest_chain =
      12 + std::min<double>(most_lane_entries, problem.features.lengths.longest >> spread) / 2;
  candidates.push_back({"csr lanes=" + std::to_string(1 << spread), work, csr_setup_us(problem),
                        [&problem, spread] { return build_csr(problem, shape_of(spread, 0)); },
                        problem.csr_bytes()});
}

void offer_wide_csr(const Problem& problem, std::int64_t vectors, Candidates& candidates) {
  const std::int64_t bundles = divide_up(vectors, spmv::bundle_width);
  if (bundles < 2 || is_complex(problem.csr.type)) return;
  const int bits = std::min(bits_for(bundles), +most_bundle_bits);
  const double lanes = 1 << bits;
  // The others take a launch for each bundle, in which each lane gathers from a line of its own.
  for (auto& candidate : candidates) {
    candidate.work.instructions += problem.entries() * (3 + lanes);
    candidate.work.rounds = static_cast<double>(bundles);
  }
  for (int spread = 0; spread <= std::min(warp_bits - bits, 3); ++spread) {
    const double steps = std::ceil(problem.features.mean_length / (4 << spread));
    double long_rows = 0;
    for (int bin = bits_for(most_lane_entries << spread) + 1; bin < RowLengths::bins; ++bin) {
      long_rows += static_cast<double>(problem.features.lengths.rows[bin]);
    }
    Work work = problem.vector_work();
    work.rounds = static_cast<double>(divide_up(bundles, 1 << bits));
    work.blocks = std::ceil(problem.rows() * (1 << (bits + spread)) / csr_block_threads) + long_rows;
    work.warps_per_block = csr_block_threads / warp_size;
    work.registers = 64;
    work.bytes = work.bytes * lanes * spmv::bundle_width + problem.csr_bytes();
    work.instructions = problem.entries() * (4 + 2 * lanes) + work.blocks * work.warps_per_block * 150;
    work.chain = 2 + 2 * steps;
    work.longest_chain = 2 + std::min<double>(most_lane_entries, problem.features.lengths.longest >> spread);
    candidates.push_back({"csr vectors=" + std::to_string(spmv::bundle_width << bits) +
                              " lanes=" + std::to_string(1 << spread),
                          work, csr_setup_us(problem),
                          [&problem, shape = shape_of(spread, bits)] { return build_csr(problem, shape); },
                          problem.csr_bytes()});
  }
}

}  // namespace warpfit::WARPFIT_SIDE
