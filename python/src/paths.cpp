// Shortest paths and breadth-first search.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "apsp/unplanned.hpp"
#include "arrays.hpp"
#include "bfs/queue_order.hpp"
#include "core/block_copy.hpp"
#include "core/element.hpp"

namespace warpfit::python {
namespace {

/// A longer run goes block by block, so that it can report and be stopped. That costs a copy of each block.
constexpr double longest_silence_us = 500'000;

void make_paths(ApspPlan* self, const Graph& graph, Backend backend, std::uintptr_t stream, Planning planning,
                ElementType type, const MaybeIn& sources, const MaybeIn& targets, double limit) {
  ApspOptions options = question_of(type, sources, targets, limit);
  options.backend = backend;
  options.stream = stream_at(stream);
  options.planning = planning;
  new (self) ApspPlan(graph.view, options);
}

void copy_block(void* to, const Array& from, Stream stream) {
  const std::size_t bytes = from.size * bytes_of(from.type);
  if (bytes == 0) return;
  if (from.memory == Memory::device) return copy_bytes(to, from.data, bytes, stream);
  on_cpu::copy_block(to, from.data, bytes);
}

/// In host memory, `none` replaces the library's mark while the block is in the cache.
void copy_predecessors(std::uint32_t* to, Span<const std::uint32_t> from, std::int32_t none, Stream stream) {
  if (from.memory == Memory::device) return copy_block(to, from, stream);
  on_cpu::for_each_stretch<std::uint32_t>(from.size, [=](std::size_t begin, std::size_t end) {
    std::replace_copy(from.data + begin, from.data + end, to + begin, no_predecessor,
                      static_cast<std::uint32_t>(none));
  });
}

void fill_by_blocks(const ApspPlan& plan, const Distances& answer, Span<std::uint32_t> predecessors,
                    std::int32_t none, Stream stream) {
  const auto take = [&](const RowBlock& block) {
    const std::int64_t done = block.first_row * plan.columns();
    copy_block(static_cast<char*>(answer.data) + done * bytes_of(answer.type), block.distances, stream);
    if (predecessors.size > 0) copy_predecessors(predecessors.data + done, block.predecessors, none, stream);
    checkpoint("sources", block.first_row + block.rows, plan.rows());
  };
  plan.for_each_block(take, {answer.memory, predecessors.size > 0});
}

void fill(const ApspPlan& plan, const Out& distances, const MaybeOut& traced, std::int32_t none,
          std::uintptr_t stream) {
  const Array array = array_of(distances);
  const Span<std::uint32_t> predecessors = vertices_of(traced);
  const auto size = static_cast<std::size_t>(plan.rows() * plan.columns());
  if (array.type != plan.type() || array.size != size || (traced && predecessors.size != size)) {
    throw InputError("the answer is not of the plan's shape and type");
  }
  Distances answer;
  answer.data = distances.data();
  answer.size = size;
  answer.memory = array.memory;
  answer.type = array.type;
  const bool is_copied = plan.backend() == Backend::cuda && answer.memory == Memory::host;
  const bool is_brief = plan.explain().chosen().prediction.high_us < longest_silence_us;
  if (size == 0 || (is_brief && !is_copied && !traced)) return plan.distances(answer, predecessors);
  fill_by_blocks(plan, answer, predecessors, none, stream_at(stream));
}

std::pair<std::vector<std::uint32_t>, double> route(const ApspPlan& plan, std::int64_t from,
                                                    std::int64_t to) {
  Route found = plan.route(from, to);
  return {std::move(found.vertices), found.distance};
}

void make_search(BfsPlan* self, const Graph& graph, Backend backend, std::uintptr_t stream,
                 Planning planning) {
  new (self)
      BfsPlan(graph.view, {.backend = backend, .stream = stream_at(stream), .planning = planning, .runs = 1});
}

void search(const BfsPlan& plan, const In& sources, const Out& levels, const MaybeOut& parents,
            std::uint32_t depth_limit, std::uintptr_t stream) {
  plan.search(array_of(sources), vertices_of(levels), {depth_limit, vertices_of(parents), stream_at(stream)});
  if (plan.backend() == Backend::cuda) synchronize(stream_at(stream));  // The plan may be dropped at once.
}

template <class T>
std::span<T> in_host(Span<T> span) {
  if (span.memory != Memory::host) throw InputError("a search with no plan answers in host memory");
  return {span.data, span.size};
}

std::int64_t queue_order(const Graph& graph, std::int64_t source, const Out& order, const Out& parents) {
  return bfs::queue_order(graph.view, source, in_host(vertices_of(order)), in_host(vertices_of(parents)));
}

bool search_unplanned(const Graph& graph, const In& sources, double limit, bool nearest, const Out& distances,
                      const MaybeOut& predecessors) {
  return apsp::search_unplanned(
      graph.view, {array_of(sources), limit, nearest, in_host(span_of<double>(array_of(distances))),
                   in_host(vertices_of(predecessors))});
}

}  // namespace

void bind_paths(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<ApspPlan>(module, "ApspPlan")
      .def("__init__", make_paths, given, given, given, given, given, optional, optional, given, Watched())
      .def("fill", fill, given, optional, given, given, Watched())
      .def(
          "hold", [](const ApspPlan& /*plan*/, nb::handle /*owner*/) {}, nb::keep_alive<1, 2>())
      .def("route", route, WithoutGil())
      .def("explain", [](const ApspPlan& plan) { return fields_of(plan.explain()); });
  module.def("is_better_unplanned", apsp::is_better_unplanned);
  module.def("search_unplanned", search_unplanned, given, given, given, given, given, optional, WithoutGil());
  module.def("queue_order", queue_order, WithoutGil());
  nb::class_<BfsPlan>(module, "BfsPlan")
      .def("__init__", make_search, Watched())
      .def("search", search, given, given, optional, given, given, WithoutGil())
      .def("explain", [](const BfsPlan& plan) { return fields_of(plan.explain()); });
}

}  // namespace warpfit::python
