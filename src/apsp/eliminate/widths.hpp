// The shape of the GPU's sweeps, which both their price and their kernels follow.
#pragma once

#include <algorithm>

#include "apsp/eliminate/offer.hpp"

namespace warpfit::on_gpu::eliminate {

using namespace apsp::eliminate;

inline constexpr int sweep_warps = 4;
inline constexpr int sweep_threads = sweep_warps * warp_size;

/// As many as the registers hold with next to no spills.
template <class T>
inline constexpr int sweep_blocks = sizeof(T) == 8 ? 4 : 6;

/// A larger scratch saves launches, and takes longer to allocate.
inline constexpr double wanted_scratch_bytes = 512e6;

/// The tables of a lane, with a slice to itself at worst.
inline constexpr std::int64_t lane_table_bytes = 3 * sizeof(std::uint32_t) + sizeof(Slice);

/// How many lanes one sweep takes.
struct Widths {
  Widths(const Layout& layout, const apsp::Problem& problem) {
    const std::int64_t value_bytes = bytes_of(problem.graph.type);
    const auto lane_bytes = [&](std::int64_t slots) {
      return (slots + layout.label_pitch) * value_bytes + lane_table_bytes;
    };
    // Slices of labels read beyond the last.
    const std::int64_t spare = std::int64_t{slice_rows + 1} * layout.label_pitch * value_bytes;
    const double budget = static_cast<double>(problem.budget_bytes) - spare;
    const double bytes =
        std::min(budget, std::max(wanted_scratch_bytes, 1024.0 * lane_bytes(layout.vertices)));
    const auto lanes = [&](std::int64_t slots) {
      const auto strips = static_cast<std::int64_t>(bytes / lane_bytes(slots) / strip_lanes);
      return strips < 1 ? 0
                        : round_up(divide_up(problem.rows, divide_up(problem.rows, strips * strip_lanes)),
                                   strip_lanes);
    };
    sources = lanes(layout.vertices);
    if (sources == 0) return;
    targets = problem.rows >= layout.vertices ? lanes(layout.kept) : 0;
    const auto entries = [&](std::int64_t width, std::int64_t slots) {
      return width * (lane_bytes(slots) - lane_table_bytes);
    };
    value_scratch_bytes = std::max(entries(sources, layout.vertices), entries(targets, layout.kept)) + spare;
  }

  [[nodiscard]] std::int64_t most() const { return std::max(sources, targets); }

  std::int64_t sources = 0;
  std::int64_t targets = 0;  ///< For the whole answer, if it may be asked for.
  std::int64_t value_scratch_bytes = 0;
};

/// Makes what fills a block.
std::function<void(const apsp::Block&)> build_sweeper(const apsp::Problem& problem,
                                                      const std::shared_ptr<const Layout>& layout,
                                                      const Widths& widths);

}  // namespace warpfit::on_gpu::eliminate
