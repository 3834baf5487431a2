// Shortest paths and breadth-first search.
#include <nanobind/stl/function.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "core/element.hpp"
#include "core/side.hpp"

namespace warpfit::python {
namespace {

/// A longer run goes block by block, so that it can report and be stopped. That costs a copy of each block.
constexpr double longest_silence_us = 500'000;

void make_paths(ApspPlan* self, const Graph& graph, Backend backend, std::uintptr_t stream, ElementType type,
                const MaybeIn& sources, const MaybeIn& targets, double limit) {
  ApspOptions options{.backend = backend, .type = type, .limit = limit, .stream = stream_at(stream)};
  if (sources) options.sources = array_of(*sources);
  if (targets) options.targets = array_of(*targets);
  new (self) ApspPlan(graph.view, options);
}

void copy_block(void* to, const Array& from, Stream stream) {
  const std::size_t bytes = from.size * bytes_of(from.type);
  if (bytes == 0) return;
  if (from.memory == Memory::device) return copy_bytes(to, from.data, bytes, stream);
  on_cpu::copy(nullptr, to, from.data, bytes);
}

void fill_by_blocks(const ApspPlan& plan, const Distances& answer, Span<std::uint32_t> predecessors,
                    Stream stream, const Progress& progress) {
  const auto take = [&](const RowBlock& block) {
    const std::int64_t done = block.first_row * plan.columns();
    copy_block(static_cast<char*>(answer.data) + done * bytes_of(answer.type), block.distances, stream);
    if (predecessors.size > 0) copy_block(predecessors.data + done, block.predecessors, stream);
    progress(block.first_row + block.rows);
  };
  plan.for_each_block(take, {answer.memory, predecessors.size > 0});
}

void fill(const ApspPlan& plan, const Out& distances, const MaybeOut& traced, std::uintptr_t stream,
          const Progress& progress) {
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
  fill_by_blocks(plan, answer, predecessors, stream_at(stream), progress);
}

std::pair<std::vector<std::uint32_t>, double> route(const ApspPlan& plan, std::int64_t from,
                                                    std::int64_t to) {
  Route found = plan.route(from, to);
  return {std::move(found.vertices), found.distance};
}

void make_search(BfsPlan* self, const Graph& graph, Backend backend, std::uintptr_t stream) {
  new (self) BfsPlan(graph.view, {.backend = backend, .stream = stream_at(stream)});
}

void search(const BfsPlan& plan, const In& sources, const Out& levels, const MaybeOut& parents,
            std::uint32_t depth_limit, std::uintptr_t stream) {
  plan.search(array_of(sources), vertices_of(levels), {depth_limit, vertices_of(parents), stream_at(stream)});
  if (plan.backend() == Backend::cuda) synchronize(stream_at(stream));  // The plan may be dropped at once.
}

}  // namespace

void bind_paths(nb::module_& module) {
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<ApspPlan>(module, "ApspPlan")
      .def("__init__", make_paths, given, given, given, given, optional, optional, given, WithoutGil())
      .def("fill", fill, given, optional, given, given, WithoutGil())
      .def(
          "hold", [](const ApspPlan& /*plan*/, nb::handle /*owner*/) {}, nb::keep_alive<1, 2>())
      .def("route", route, WithoutGil())
      .def("explain", [](const ApspPlan& plan) { return fields_of(plan.explain()); });
  nb::class_<BfsPlan>(module, "BfsPlan")
      .def("__init__", make_search, WithoutGil())
      .def("search", search, given, given, optional, given, given, WithoutGil())
      .def("explain", [](const BfsPlan& plan) { return fields_of(plan.explain()); });
}

}  // namespace warpfit::python
