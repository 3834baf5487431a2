// Sweeps on the GPU. For the whole answer the lanes are its columns: its rows are then written as they are
// made, and the scratch holds only those that later ones need. For other blocks the lanes are the sources.
#include <algorithm>
#include <span>
#include <utility>

#include "apsp/eliminate/offer.hpp"
#include "apsp/eliminate/sweep_gpu.cuh"

namespace warpfit::on_gpu {
namespace eliminate {
namespace {

/// A larger scratch saves launches, and takes longer to allocate.
constexpr double wanted_scratch_bytes = 512e6;

/// The tables of a lane, with a slice to itself at worst.
constexpr std::int64_t lane_table_bytes = 3 * sizeof(std::uint32_t) + sizeof(Slice);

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

template <class T>
void climb(Stream stream, const Batch<T>& batch, const std::uint32_t* rows) {
  for_each_warp(stream, batch.lanes, [=] __device__(std::int64_t label) {
    batch.panels.climb(rows[label], batch.labels + label * batch.label_pitch + batch.panels.core_pitch);
  });
}

template <class T>
class Sweeper {
 public:
  Sweeper(const apsp::Problem& problem, std::shared_ptr<const Layout> layout, const Widths& widths)
      : factors_(problem.graph, std::move(layout), problem.stream),
        widths_(widths),
        scratch_(widths.value_scratch_bytes, Memory::device),
        lane_tables_(widths.most() * lane_table_bytes, Memory::device) {}

  void fill(const apsp::Block& block) {
    const bool whole = block.whole;
    factors_.prepare(block, whole ? LanesAre::targets : LanesAre::sources);
    const std::int64_t width = whole ? widths_.targets : widths_.sources;
    for (std::int64_t first = 0; first < block.count; first += width) {
      apsp::Rows answer = block.rows;
      answer.data = answer.row<char>(0) + first * (whole ? 1 : answer.pitch) * bytes_of(answer.type);
      const std::size_t count = std::min(width, block.count - first);
      sweep(block.stream, {block.host_sources + first, count}, answer, whole);
    }
    gpu::check(cudaGetLastError());
  }

 private:
  void sweep(Stream stream, std::span<const std::uint32_t> vertices, const apsp::Rows& answer, bool whole) {
    const Layout& layout = factors_.layout();
    lanes_.assign(layout, vertices);
    std::size_t used = 0;
    const auto send = [&]<class Entry>(const std::vector<Entry>& table) {
      void* const to =
          lane_tables_.as<char>().data + std::exchange(used, used + table.size() * sizeof(Entry));
      copy(stream, to, table.data(), table.size() * sizeof(Entry));
      return static_cast<const Entry*>(to);
    };
    const Slice* const label_slices = send(lanes_.slices);
    const std::int64_t strips = divide_up(std::ssize(vertices), strip_lanes);
    const std::uint32_t slots = whole ? layout.kept : layout.vertices;
    const Batch<T> batch{.panels = factors_.panels,
                         .tables = factors_.tables,
                         .places = send(lanes_.places),
                         .label_of_lane = send(lanes_.labels),
                         .labels = scratch_.as<T>().data + strips * slots * strip_lanes,
                         .scratch = scratch_.as<T>().data,
                         .label_pitch = layout.label_pitch,
                         .slots = slots,
                         .lanes = static_cast<std::uint32_t>(vertices.size()),
                         .answer = answer,
                         .lanes_are_columns = whole};
    const std::uint32_t* const label_rows = send(lanes_.rows);
    // The next sweep's tables are made in `lanes_` while this one runs.
    finish(stream);
    climb(stream, batch, label_rows);
    if (layout.core > 0) {
      const Tiling tiling(label_slices, std::ssize(lanes_.slices), layout.core_pitch / strip_lanes);
      cross_core<<<tiling.grid(), sweep_threads, 0, stream>>>(batch, tiling);
    }
    for (std::size_t level = layout.core > 0 ? 0 : 1; level + 1 < layout.levels.size(); ++level) {
      const std::uint32_t first = layout.levels[level].slice;
      const Tiling tiling(batch.tables.slices + first, layout.levels[level + 1].slice - first, strips);
      descend<<<tiling.grid(), sweep_threads, 0, stream>>>(batch, tiling);
    }
    if (whole) return;
    write_rows<<<dim3(divide_up(layout.vertices, turned_vertices<T>), strips), turning_threads, 0, stream>>>(
        batch);
  }

  Factors<T> factors_;
  Widths widths_;
  Buffer scratch_;
  Buffer lane_tables_;
  Lanes lanes_;
};

/// The instructions of a warp's slice, apart from its sums.
constexpr double slice_instructions = 450;

/// Rows that start anywhere in a line, and lie far apart, cost as much as so many times their bytes.
constexpr double scatter = 1.4;

Work work_of(const apsp::Problem& problem, const Layout& layout, const Widths& widths) {
  const Census census(layout, problem);
  const double value_bytes = bytes_of(problem.graph.type);
  const double answer_bytes = scatter * layout.vertices * bytes_of(problem.block_type);
  const bool whole = widths.targets > 0;
  const double lanes = round_up(problem.rows, strip_lanes);
  const double levels = layout.levels.size();
  const double sweeps = divide_up(problem.rows, whole ? widths.targets : widths.sources);
  const double rounds = 3 * levels + sweeps * (levels + 2);
  const double scratch_rows = 2.0 * layout.core + layout.kept + (whole ? layout.kept : 2.0 * layout.vertices);
  const double warps = layout.slices.size() * lanes / strip_lanes;
  // The climb and the factorization load a term for each sum.
  const double sums =
      lanes * (census.product_sums + census.crossing_sums + 4 * census.climb_sums) + 6 * census.factor_sums;
  const int blocks = value_bytes == 8 ? sweep_blocks<double> : sweep_blocks<float>;
  return {
      .rounds = rounds,
      .blocks = std::max(1.0, warps / sweep_warps / rounds),
      .warps_per_block = sweep_warps,
      .registers = problem.profile.registers_per_multiprocessor / sweep_threads / blocks,
      .bytes = (lanes * scratch_rows * value_bytes + problem.rows * answer_bytes) / rounds,
      .instructions = (sums * (value_bytes == 8 ? 6 : 2) / warp_size + warps * slice_instructions) / rounds,
      .chain = 4,
      .longest_chain = 60};
}

Sweeps sweeps(const apsp::Problem& problem, const std::shared_ptr<const Layout>& layout) {
  const Widths widths(*layout, problem);
  if (widths.sources == 0) return {};
  const auto build = [&problem, layout, widths] {
    return with_working_type(problem.graph.type, [&](auto zero) -> std::function<void(const apsp::Block&)> {
      const auto sweeper = std::make_shared<Sweeper<decltype(zero)>>(problem, layout, widths);
      return [sweeper](const apsp::Block& block) { sweeper->fill(block); };
    });
  };
  return {work_of(problem, *layout, widths),
          static_cast<std::size_t>(widths.value_scratch_bytes + widths.most() * lane_table_bytes), build};
}

}  // namespace

}  // namespace eliminate

void offer_eliminate(const apsp::Problem& problem, apsp::Candidates& candidates) {
  apsp::eliminate::offer(problem, {close_us, eliminate::sweeps, eliminate::strip_lanes}, candidates);
}

}  // namespace warpfit::on_gpu
