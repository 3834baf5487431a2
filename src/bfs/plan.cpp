#include <algorithm>
#include <utility>

#include "bfs/queue_cpu.hpp"
#include "bfs/searcher.hpp"
#include "bfs/trial.hpp"
#include "core/gpu.hpp"
#include "core/graph.hpp"
#include "model/placement.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

using std::to_string;
using Result = Span<std::uint32_t>;

std::unique_ptr<Searcher> plan_on([[maybe_unused]] Backend backend, const GraphView& graph,
                                  const BfsOptions& options, Explanation& explanation) {
#ifdef WARPFIT_HAS_CUDA
  if (backend == Backend::cuda) return on_gpu::plan_search(graph, options, explanation);
#endif
  if (auto searcher = on_cpu::plan_queue(graph, options, explanation)) return searcher;
  return on_cpu::plan_search(graph, options, explanation);
}

void check_result(const std::string& name, Result result, std::int64_t vertices, Backend backend) {
  if (std::cmp_not_equal(result.size, vertices)) {
    throw InputError("the " + name + " have " + to_string(result.size) + " elements, but the graph has " +
                     to_string(vertices) + " vertices");
  }
  if (vertices > 0 && result.data == nullptr) throw InputError("the " + name + " are null");
  if (result.memory == Memory::device && backend == Backend::cpu)
    throw InputError("the " + name + " are in device memory, but the plan is on the CPU");
}

std::vector<std::uint32_t> distinct_sources(Array sources, std::int64_t vertices, Stream stream) {
  on_cpu::Converter converter{stream, {}};
  const std::uint32_t* valid = on_cpu::validated_vertices(converter, sources, vertices, "source");
  std::vector<std::uint32_t> distinct(valid, valid + sources.size);
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  return distinct;
}

/// Where the search writes a result: in the caller's array, or on the GPU for one in host memory.
class Staged {
 public:
  Staged(Result result, Backend backend, Stream stream)
      : result_(result),
        copy_(backend == Backend::cuda && result.memory == Memory::host ? result.size * sizeof(std::uint32_t)
                                                                        : 0,
              Memory::device, stream) {}

  [[nodiscard]] std::uint32_t* data() const {
    if (copy_.bytes() > 0) return copy_.as<std::uint32_t>().data;
    return result_.size > 0 ? result_.data : nullptr;
  }

  void deliver(Stream stream) const { copy_bytes(result_.data, data(), copy_.bytes(), stream); }

 private:
  Result result_;
  Buffer copy_;
};

}  // namespace

struct BfsPlan::State {
  State(const GraphView& graph, const BfsOptions& options)
      : backend(place(graph, options)),
        device(backend == Backend::cuda ? gpu::current_device() : -1),
        vertices(graph.vertices) {
    const auto plan = [&](const BfsOptions& asked) { return plan_on(backend, graph, asked, explanation); };
    searcher = options.planning == Planning::measure
                   ? measured_search(plan, backend, vertices, options, explanation)
                   : plan(options);
  }

  Backend backend;
  int device;
  std::int64_t vertices;
  Explanation explanation;
  std::unique_ptr<Searcher> searcher;
};

BfsPlan::BfsPlan(const GraphView& graph, const BfsOptions& options)
    : state_(std::make_unique<State>(graph, options)) {}
BfsPlan::BfsPlan(BfsPlan&&) noexcept = default;
BfsPlan& BfsPlan::operator=(BfsPlan&&) noexcept = default;
BfsPlan::~BfsPlan() = default;

void BfsPlan::search(Array sources, Result levels, const Search& search) const {
  const Result parents = search.parents;
  check_result("levels", levels, vertices(), backend());
  if (parents.size > 0) {
    check_result("parents", parents, vertices(), backend());
    if (std::less()(parents.data, levels.data + levels.size) &&
        std::less()(levels.data, parents.data + parents.size)) {
      throw InputError("the levels and the parents overlap");
    }
  }
  if (backend() == Backend::cuda) gpu::require_device(state_->device);
  const std::vector<std::uint32_t> starts = distinct_sources(sources, vertices(), search.stream);
  const Staged staged_levels(levels, backend(), search.stream);
  const Staged staged_parents(parents, backend(), search.stream);
  state_->searcher->search(
      {starts, staged_levels.data(), staged_parents.data(), search.depth_limit, search.stream});
  staged_levels.deliver(search.stream);
  staged_parents.deliver(search.stream);
}

std::int64_t BfsPlan::vertices() const { return state_->vertices; }
Backend BfsPlan::backend() const { return state_->backend; }
const Explanation& BfsPlan::explain() const { return state_->explanation; }

}  // namespace warpfit
