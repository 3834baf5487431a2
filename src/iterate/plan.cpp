#include <cmath>
#include <mutex>

#include "core/gpu.hpp"
#include "iterate/trial.hpp"
#include "model/placement.hpp"

namespace warpfit {
namespace {

#ifdef WARPFIT_HAS_CUDA
namespace on_cuda = on_gpu;
#else
namespace on_cuda = on_cpu;  // Never taken: `place` refuses.
#endif

std::string job_of(const CgOptions& options) { return options.jacobi ? "cg jacobi" : "cg"; }
std::string job_of(const PageRankOptions&) { return "pagerank"; }

/// What both plans hold. A method owns its vectors, so runs take turns.
template <class T, class Run>
struct Planned {
  template <class Input, class Options, class Plan>
  Planned(const Input& input, std::int64_t length, const Options& options, Plan on_cpu, Plan on_gpu)
      : size(length),
        backend(place(input, options)),
        device(backend == Backend::cuda ? gpu::current_device() : -1) {
    const auto plan = [&](const std::string& candidate) -> Explanation& {
      method.reset();
      method = (backend == Backend::cuda ? on_gpu : on_cpu)(input, with_candidate(options, candidate));
      return explanation = method->explain();
    };
    IterationTrial trial{backend, size, options.stream};
    plan_by(options.planning,
            {job_of(options), {.candidate = options.candidate}, plan, [&](const Patience& patience) {
               return trial.iteration_us(*method, patience);
             }});
  }

  void require(Array array, const std::string& name, bool optional = false) const {
    if (optional && array.size == 0) return;
    if (std::cmp_not_equal(array.size, size)) {
      throw InputError(name + " has " + std::to_string(array.size) + " elements, but needs " +
                       std::to_string(size));
    }
    if (size > 0 && array.data == nullptr) throw InputError(name + " is null");
    if (array.memory == Memory::device && backend == Backend::cpu)
      throw InputError(name + " is in device memory, but the plan is on the CPU");
  }

  Convergence run(Span<T> result, const Run& run) {
    const Stopping& stopping = run.stopping;
    if (stopping.tolerance && !(std::isfinite(*stopping.tolerance) && *stopping.tolerance >= 0))
      throw InputError("the tolerance must be a finite number of at least 0");
    if (stopping.most_iterations && *stopping.most_iterations < 1)
      throw InputError("the limit on iterations must be at least 1");
    if (backend == Backend::cuda) gpu::require_device(device);
    const std::scoped_lock lock(mutex);
    return method->run(result, run);
  }

  std::int64_t size;
  Backend backend;
  int device;
  std::unique_ptr<Method<T, Run>> method;
  Explanation explanation;
  std::mutex mutex;
};

}  // namespace

template <class T>
struct CgPlan<T>::State : Planned<T, CgRequest<T>> {
  using Planned<T, CgRequest<T>>::Planned;
};

template <class T>
CgPlan<T>::CgPlan(const MatrixView& matrix, const CgOptions& options)
    : state_(std::make_unique<State>(matrix, matrix.rows, options, on_cpu::plan_cg<T>, on_cuda::plan_cg<T>)) {
}

template <class T>
CgPlan<T>::CgPlan(CgPlan&&) noexcept = default;
template <class T>
CgPlan<T>& CgPlan<T>::operator=(CgPlan&&) noexcept = default;
template <class T>
CgPlan<T>::~CgPlan() = default;

template <class T>
Convergence CgPlan<T>::solve(Span<const T> b, Span<T> x, const CgRun<T>& run) const {
  state_->require(b, "b");
  state_->require(x, "x");
  state_->require(run.guess, "the guess", true);
  return state_->run(x, {run, b});
}

template <class T>
std::int64_t CgPlan<T>::rows() const {
  return state_->size;
}
template <class T>
Backend CgPlan<T>::backend() const {
  return state_->backend;
}
template <class T>
const Explanation& CgPlan<T>::explain() const {
  return state_->explanation;
}

template <class T>
struct PageRankPlan<T>::State : Planned<T, PageRankRun> {
  using Planned<T, PageRankRun>::Planned;
};

template <class T>
PageRankPlan<T>::PageRankPlan(const GraphView& graph, const PageRankOptions& options)
    : state_(std::make_unique<State>(graph, graph.vertices, options, on_cpu::plan_pagerank<T>,
                                     on_cuda::plan_pagerank<T>)) {}

template <class T>
PageRankPlan<T>::PageRankPlan(PageRankPlan&&) noexcept = default;
template <class T>
PageRankPlan<T>& PageRankPlan<T>::operator=(PageRankPlan&&) noexcept = default;
template <class T>
PageRankPlan<T>::~PageRankPlan() = default;

template <class T>
Convergence PageRankPlan<T>::rank(Span<T> ranks, const PageRankRun& run) const {
  state_->require(ranks, "the array of ranks");
  state_->require(run.personalization, "the personalization", true);
  state_->require(run.dangling, "the array of dangling weights", true);
  if (!(run.damping >= 0 && static_cast<T>(run.damping) < 1))
    throw InputError("the damping must be at least 0 and less than 1");
  return state_->run(ranks, run);
}

template <class T>
std::int64_t PageRankPlan<T>::vertices() const {
  return state_->size;
}
template <class T>
Backend PageRankPlan<T>::backend() const {
  return state_->backend;
}
template <class T>
const Explanation& PageRankPlan<T>::explain() const {
  return state_->explanation;
}

template class CgPlan<float>;
template class CgPlan<double>;
template class PageRankPlan<float>;
template class PageRankPlan<double>;

}  // namespace warpfit
