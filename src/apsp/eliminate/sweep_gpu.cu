// Sweeps on the GPU. For the whole answer the lanes are its columns: its rows are then written as they are
// made, and the scratch holds only those that later ones need. For other blocks the lanes are the sources.
#include <algorithm>
#include <span>
#include <utility>

#include "apsp/eliminate/sweep_gpu.cuh"

namespace warpfit::on_gpu {
namespace eliminate {
namespace {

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
        lane_tables_(widths.most() * lane_table_bytes, Memory::device) {
    // A slice with fewer than `slice_rows` rows reads labels past its own, and drops their results.
    on_gpu::fill(problem.stream, scratch_.as<char>().data, 0, scratch_.bytes());
    finish(problem.stream);
  }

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

}  // namespace

std::function<void(const apsp::Block&)> build_sweeper(const apsp::Problem& problem,
                                                      const std::shared_ptr<const Layout>& layout,
                                                      const Widths& widths) {
  return with_working_type(problem.graph.type, [&](auto zero) -> std::function<void(const apsp::Block&)> {
    const auto sweeper = std::make_shared<Sweeper<decltype(zero)>>(problem, layout, widths);
    return [sweeper](const apsp::Block& block) { sweeper->fill(block); };
  });
}

}  // namespace eliminate
}  // namespace warpfit::on_gpu
