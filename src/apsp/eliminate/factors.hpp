// A layout's tables in one side's memory, and the factorization that fills its panels.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "apsp/dense/close.hpp"
#include "apsp/eliminate/panels.hpp"

namespace warpfit::WARPFIT_SIDE::eliminate {

/// Whether a sweep's lanes are the ends of its routes or their starts. Starts are ends in the reversed graph.
enum class LanesAre : std::uint8_t { targets, sources };

template <class T>
void fill_with_infinity(Stream stream, T* entries, std::int64_t count) {
  for_each(stream, count, [=] WARPFIT_KERNEL(std::int64_t i) { entries[i] = infinity<T>; });
}

template <class T>
void write_arcs(Stream stream, Panels<T> panels, const apsp::Graph& graph, const std::uint32_t* row_of_vertex,
                LanesAre lanes) {
  const apsp::Arcs arcs = graph.out(side_memory);
  const std::int64_t vertices = graph.vertices;
  for_each_chunk(stream, graph.arcs, [=] WARPFIT_KERNEL(std::int64_t begin, std::int64_t end) {
    std::int64_t vertex = last_at_most(arcs.offsets, vertices, begin);
    for (std::int64_t arc = begin; arc < end; ++arc) {
      if (arcs.offsets[vertex + 1] <= arc) ++vertex;
      if (arcs.offsets[vertex + 1] <= arc) vertex = last_at_most(arcs.offsets, vertices, arc);
      const std::uint32_t from = row_of_vertex[vertex];
      const std::uint32_t to = row_of_vertex[arcs.neighbours[arc]];
      const bool forward = lanes == LanesAre::targets;
      // In a symmetric graph an arc and its reverse may write one cell, with one value.
      *panels.cell(forward ? from : to, forward ? to : from) = static_cast<const T*>(arcs.weights)[arc];
    }
  });
}

template <class T>
void eliminate_level(Stream stream, Panels<T> panels, Level level, Level next) {
  const Front* const fronts = panels.fronts + level.front;
  const std::int64_t count = next.front - level.front;
  for_each_warp(stream, count,
                [=] WARPFIT_KERNEL(std::int64_t i) { panels.close_members(Front(fronts[i])); });

  const std::int64_t warps = divide_up(level.most_degree, warp_size);
  const std::int64_t sides = panels.away == panels.toward ? 1 : 2;
  for_each_warp(stream, count * warps * sides, [=] WARPFIT_KERNEL(std::int64_t i) {
    const Front front = fronts[i / sides / warps];
    const std::uint32_t first = i / sides % warps * warp_size;
    if (first < front.degree)
      panels.close_boundary(front, i % sides == 0 ? panels.toward : panels.away, first);
  });

  for_each_warp(stream, next.update - level.update, [=] WARPFIT_KERNEL(std::int64_t i) {
    panels.pass_on(Update(panels.updates[level.update + i]));
  });
}

/// What the downward sweep reads, beside the panels.
struct Tables {
  const Slice* slices;
  const std::uint32_t *boundary_slots, *row_of_vertex, *vertex_of_row, *slot_of_row;
};

template <class T>
class Factors {
 public:
  Factors(const apsp::Graph& graph, std::shared_ptr<const Layout> layout, Stream stream)
      : graph_(graph), layout_(std::move(layout)) {
    const Layout& host = *layout_;
    entries_ = factor_entries(host, graph.symmetric);
    T* const core = allocate<T>(entries_);
    T* const toward = core + std::int64_t{host.core} * host.core_pitch;
    panels = {.fronts = share(host.fronts, stream),
              .updates = share(host.updates, stream),
              .boundary_rows = share(host.boundary_rows, stream),
              .boundary_depths = share(host.boundary_depths, stream),
              .front_of_row = share(host.front_of_row, stream),
              .toward = toward,
              .away = toward + (graph.symmetric ? 0 : host.panel_entries),
              .core = core,
              .core_rows = host.core,
              .core_pitch = host.core_pitch};
    tables = {share(host.slices, stream), share(host.boundary_slots, stream),
              share(host.row_of_vertex, stream), share(host.vertex_of_row, stream),
              share(host.slot_of_row, stream)};
  }

  /// Queues the factorization, unless the panels hold it from an earlier block of this run.
  void prepare(const apsp::Block& block, LanesAre lanes) {
    if (graph_.symmetric) lanes = LanesAre::targets;
    if (!block.starts_run && made_for_ == lanes) return;
    made_for_.reset();
    fill_with_infinity(block.stream, panels.core, entries_);
    write_arcs(block.stream, panels, graph_, tables.row_of_vertex, lanes);
    for (std::size_t level = layout_->levels.size() - 2; level > 0; --level) {
      eliminate_level(block.stream, panels, layout_->levels[level], layout_->levels[level + 1]);
    }
    if (panels.core_rows > 0) {
      close<T>(block.stream, {panels.core, panels.core_rows, panels.core_pitch, graph_.symmetric});
    }
    made_for_ = lanes;
  }

  [[nodiscard]] const Layout& layout() const { return *layout_; }

  Panels<T> panels;
  Tables tables;

 private:
  template <class Entry>
  Entry* allocate(std::int64_t count) {
    return buffers_.emplace_back(count * sizeof(Entry), side_memory).template as<Entry>().data;
  }

  template <class Entry>
  const Entry* share(const std::vector<Entry>& table, Stream stream) {
    if (side_memory == Memory::host) return table.data();
    Entry* const copied = allocate<Entry>(std::ssize(table));
    copy(stream, copied, table.data(), table.size() * sizeof(Entry));
    return copied;
  }

  const apsp::Graph& graph_;
  std::shared_ptr<const Layout> layout_;
  std::vector<Buffer> buffers_;
  std::int64_t entries_ = 0;
  std::optional<LanesAre> made_for_;
};

}  // namespace warpfit::WARPFIT_SIDE::eliminate
