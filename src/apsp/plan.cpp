#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "apsp/delivery.hpp"
#include "apsp/routes.hpp"
#include "core/block_copy.hpp"
#include "core/element.hpp"
#include "core/gpu.hpp"
#include "core/host_memory.hpp"
#include "core/side.hpp"
#include "core/words.hpp"
#include "model/placement.hpp"
#include "model/trials.hpp"

namespace warpfit {
namespace {

using std::to_string;

double free_bytes(Memory memory) {
  return static_cast<double>(memory == Memory::device ? gpu::free_bytes() : host_memory_bytes());
}

/// A run as the plan would most likely be used: whole if that is small, or else in blocks.
double run_us(const ApspPlan& plan, const apsp::Solver& solver, const Patience& patience) {
  const Memory memory = solver.reduced().home.memory;
  const auto time = [&](const std::function<void()>& run) {
    return time_us(Backend::cpu, nullptr, run, patience);
  };
  if (solver.is_sparse()) return time([&] { plan.for_each_pair_block([](const PairBlock&) {}); });
  if (4 * answer_bytes(solver.reduced()) > free_bytes(memory))
    return time([&] { plan.for_each_block([](const RowBlock&) {}, {memory}); });
  const Buffer answer(static_cast<std::size_t>(answer_bytes(solver.reduced())), memory);
  return apsp::with_distance_type(plan.type(),
                                  [&]<class T>(T) { return time([&] { plan.distances(answer.as<T>()); }); });
}

}  // namespace

struct ApspPlan::State {
  State(apsp::Reduced&& question, const ApspOptions& options)
      : solver(std::move(question), options),
        device(on_gpu() ? gpu::current_device() : 0),
        chose_device(options.backend == Backend::automatic) {}

  [[nodiscard]] const apsp::Reduced& reduced() const { return solver.reduced(); }
  [[nodiscard]] std::array<apsp::RowRange, 1> all_rows() const { return {{{0, reduced().rows()}}}; }
  [[nodiscard]] bool on_gpu() const { return reduced().home.memory == Memory::device; }

  /// Starts a call whose results go to `memory`.
  [[nodiscard]] std::unique_lock<std::mutex> enter(Memory memory) {
    if (on_gpu()) {
      gpu::require_device(device);
    } else if (memory == Memory::device && !(chose_device && has_gpu())) {
      throw InputError("the result is wanted in device memory, but the plan runs on the CPU");
    }
    return std::unique_lock(mutex);
  }

  void check_result(const std::string& name, const void* data, std::size_t size, Memory memory) const {
    const auto rows = static_cast<std::size_t>(reduced().rows());
    const auto columns = static_cast<std::size_t>(reduced().columns());
    if (size != rows * columns) {
      throw InputError("the " + name + " have " + to_string(size) + " elements, but there are " +
                       to_string(rows) + " sources and " + to_string(columns) + " targets");
    }
    if (size > 0 && data == nullptr) throw InputError("the " + name + " are null");
    if (size > 0 && memory == Memory::device && !gpu::can_read(data)) {
      throw InputError("the " + name + " are marked as device memory, but are not on this GPU");
    }
  }

  apsp::Solver solver;
  int device;
  bool chose_device;  ///< Then the caller cannot know that it is the CPU, and results go where they are
                      ///< wanted.
  std::mutex mutex;
};

ApspPlan::ApspPlan(const GraphView& graph, const ApspOptions& options) {
  const auto plan_in = [&](Memory memory, const std::string& candidate) -> Explanation& {
    state_.reset();
    apsp::Reduced reduced = apsp::reduce(graph, options, memory);
    const ApspOptions settled = with_budget(with_candidate(options, candidate), reduced, free_bytes(memory));
    state_ = std::make_unique<State>(std::move(reduced), settled);
    return state_->solver.explanation();
  };
  const Memory memory = memory_of(place(graph, options, [&] {
    return plan_in(Memory::host, options.candidate).chosen().prediction.middle_us();
  }));
  if (options.planning == Planning::measure) {
    plan_by_trials({join("apsp limit=", options.limit, options.pairs ? " pairs" : "", " budget=",
                         options.budget_bytes, " targets=", options.targets ? options.targets->size : 0),
                    {options.runs, options.candidate},
                    [&](const std::string& candidate) -> Explanation& { return plan_in(memory, candidate); },
                    [&](const Patience& patience) { return run_us(*this, state_->solver, patience); }});
  } else if (memory == Memory::device || !state_) {
    plan_in(memory, options.candidate);
  }
}

ApspPlan::ApspPlan(ApspPlan&&) noexcept = default;
ApspPlan& ApspPlan::operator=(ApspPlan&&) noexcept = default;
ApspPlan::~ApspPlan() = default;

void ApspPlan::distances(Distances answer, Span<std::uint32_t> predecessors) const {
  const auto turn = state_->enter(answer.memory);
  if (answer.type != type()) throw InputError("the distances are not of the plan's type");
  state_->check_result("distances", answer.data, answer.size, answer.memory);
  const bool traces = predecessors.size > 0;
  const int bytes = bytes_of(type());
  auto* first = static_cast<char*>(answer.data);
  if (traces) {
    state_->check_result("predecessors", predecessors.data, predecessors.size, predecessors.memory);
    if (predecessors.memory != answer.memory)
      throw InputError("the distances and the predecessors are in different memories");
    const std::less<const void*> before;
    if (before(first, predecessors.data + answer.size) &&
        before(predecessors.data, first + answer.size * bytes)) {
      throw InputError("the distances and the predecessors overlap");
    }
  }
  if (answer.memory == state_->reduced().home.memory) {
    return state_->solver.write({0, rows(), answer.data, traces ? predecessors.data : nullptr});
  }
  apsp::stream_rows(state_->solver, state_->all_rows(), {Memory::host, traces}, [&](const RowBlock& block) {
    const std::int64_t done = block.first_row * columns();
    const auto copy = [&](void* to, const void* from, std::size_t size) {
      answer.memory == Memory::host ? on_cpu::copy_block(to, from, size) : copy_bytes(to, from, size);
    };
    copy(first + done * bytes, block.distances.data, block.distances.size * bytes);
    if (traces) copy(predecessors.data + done, block.predecessors.data, block.predecessors.size * 4);
  });
}

Buffer ApspPlan::distances(Memory memory) const {
  static_cast<void>(state_->enter(memory));
  const double bytes = answer_bytes(state_->reduced());
  if (const double free = free_bytes(memory); bytes > free) {
    throw LimitError("the " + to_string(rows()) + " x " + to_string(columns()) + " distances need " +
                     format_bytes(bytes) + ", and " +
                     (memory == Memory::device ? "the GPU has " : "this machine has ") + format_bytes(free) +
                     "; take them in blocks");
  }
  Distances answer;
  answer.size = rows() * columns();
  answer.memory = memory;
  answer.type = type();
  Buffer buffer(answer.size * bytes_of(type()), memory);
  answer.data = buffer.as<char>().data;
  distances(answer);
  return buffer;
}

void ApspPlan::for_each_block(const std::function<void(const RowBlock&)>& take,
                              const Streaming& streaming) const {
  const auto turn = state_->enter(streaming.memory);
  apsp::stream_rows(state_->solver, state_->all_rows(), streaming, take);
}

void ApspPlan::for_each_pair_block(const std::function<void(const PairBlock&)>& take) const {
  const auto turn = state_->enter(Memory::host);
  apsp::stream_pairs(state_->solver, state_->all_rows(), take);
}

std::vector<Centrality> ApspPlan::centralities(const Progress& progress) const {
  const auto turn = state_->enter(Memory::host);
  std::vector<Centrality> result(rows());
  apsp::stream_centralities(state_->solver, state_->all_rows(),
                            [&](std::int64_t first, std::span<const Centrality> each) {
                              std::ranges::copy(each, result.begin() + first);
                              if (progress) progress(first + std::ssize(each));
                            });
  return result;
}

Route ApspPlan::route(std::int64_t from, std::int64_t to) const {
  return apsp::find_route(state_->reduced(), from, to);
}

std::int64_t ApspPlan::rows() const { return state_->reduced().rows(); }
std::int64_t ApspPlan::columns() const { return state_->reduced().columns(); }
ElementType ApspPlan::type() const { return state_->reduced().answer; }
Backend ApspPlan::backend() const { return state_->on_gpu() ? Backend::cuda : Backend::cpu; }
const Explanation& ApspPlan::explain() const { return state_->solver.explanation(); }

}  // namespace warpfit
