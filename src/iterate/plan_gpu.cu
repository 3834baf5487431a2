#include <list>

#include "core/scratch.hpp"
#include "iterate/plan_gpu.cuh"

namespace warpfit::on_gpu {
namespace {

constexpr double vectors_per_pass = 5;  ///< A guess at what a step reads and writes.
constexpr int own_shared_bytes = 4096;  ///< For the kernel's state and sums.

/// Long enough to hide the host's look at the state. The products that follow the last iteration are wasted.
constexpr double graph_us = 1000;

/// A matrix as the planner sees it.
struct Operand {
  Operand(const MatrixView& matrix, ElementType type, Stream stream)
      : csr(validated_csr(stream, matrix, type, false)),
        problem{stream, csr, measure_features(stream, csr, true), gpu_profile(), false},
        stored_bytes(problem.features.values.stored_bytes),
        threads(padded_threads(problem.features.lengths, held_depth)) {
    if (has_values()) problem.features.values = take_census(stream, csr, false);
  }

  [[nodiscard]] bool has_values() const { return problem.features.values.coding != Coding::constant; }

  [[nodiscard]] std::int64_t groups_per_block(const Team& team) const {
    return divide_up(divide_up(threads.value_or(INT32_MAX), team.threads), team.blocks);
  }

  [[nodiscard]] std::int64_t shared_bytes(const Team& team) const {
    return groups_per_block(team) * team.threads *
           (4 + held_depth * (4 + problem.features.values.stored_bytes));
  }

  Csr csr;
  Problem problem;
  int stored_bytes;  ///< By a product on its own.
  std::optional<std::int64_t> threads;
};

class Planner {
 public:
  Planner(std::span<const PassShape> passes, ElementType type, const LoopOptions& options)
      : passes_(passes), type_(type), options_(options), profile_(gpu_profile()) {
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      const std::size_t first = first_alike(passes, pass);
      const MatrixView* matrix = passes[pass].matrix;
      of_pass_.push_back(matrix == nullptr ? nullptr
                         : first < pass    ? of_pass_[first]
                                           : &operands_.emplace_back(*matrix, type, options.stream));
    }
  }

  /// No team is the graph.
  std::optional<Team> choose(const LoopPlan::Teams& teams, Explanation& explanation) const {
    std::vector<Candidate<std::optional<Team>>> candidates{
        {"graph", graph_work(), 0, [] { return std::nullopt; }}};
    for (const int threads : {256, 512, 1024}) {
      for (Team team :
           teams(profile_, threads,
                 std::min<std::int64_t>(profile_.multiprocessors, divide_up(most_threads(), threads)))) {
        std::int64_t bytes = 0;
        for (const Operand& operand : operands_) bytes += operand.shared_bytes(team);
        if (team.barrier == Barrier::launch || bytes > profile_.shared_bytes_per_block - own_shared_bytes)
          continue;
        team.shared_bytes = static_cast<int>(bytes);
        candidates.push_back({"resident " + team.name(), resident_work(team), 0, [team] { return team; }});
      }
    }
    for (auto& candidate : candidates) candidate.work.rounds /= options_.iterations_per_lap;
    if (!operands_.empty())
      explanation.features = operands_.front().problem.features.named(operands_.front().csr);
    return build_cheapest(profile_, candidates, {0, options_.candidate}, explanation);
  }

  std::vector<HeldMatrix> hold(const Team& team, std::vector<Buffer>& owned) const {
    std::vector<HeldMatrix> held(passes_.size());
    std::uint32_t shared_at = 0;
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
      const Operand* operand = of_pass_[pass];
      if (operand == nullptr) continue;
      if (const std::size_t first = first_alike(passes_, pass); first < pass) {
        held[pass] = held[first];
        held[pass].is_first = false;
        continue;
      }
      spmv::Layout layout;
      const Padded padded = build_padded(operand->problem, {held_depth, team.threads, false}, layout);
      std::ranges::move(layout.owned, std::back_inserter(owned));
      held[pass] = {padded.view,
                    static_cast<std::uint32_t>(padded.blocks),
                    static_cast<std::uint32_t>(operand->groups_per_block(team)),
                    shared_at,
                    operand->has_values(),
                    true,
                    padded.values.constant,
                    owned.emplace_back(make_scratch(layout.scratch_bytes, options_.stream)).as<char>().data};
      shared_at += operand->shared_bytes(team);
    }
    finish(options_.stream);
    return held;
  }

  /// Plans from the validated arrays, which are sorted and on the device.
  [[nodiscard]] Products plan_products() const {
    std::vector<MatrixView> views(passes_.size());
    std::vector<PassShape> passes(passes_.begin(), passes_.end());
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      if (of_pass_[pass] == nullptr) continue;
      views[pass] = view_of(of_pass_[pass]->csr);
      passes[pass].matrix = &views[first_alike(passes_, pass)];
    }
    return {spmv_side(), Memory::device, passes, type_, {.stream = options_.stream}};
  }

 private:
  [[nodiscard]] std::int64_t most_threads() const {
    std::int64_t most = 0;
    for (const PassShape& pass : passes_) most = std::max(most, pass.rows);
    for (const Operand& operand : operands_) most = std::max(most, operand.threads.value_or(0));
    return most;
  }

  /// Of the mean round, but for the matrices.
  [[nodiscard]] Work vector_work(double rounds) const {
    Work work{.rounds = rounds};
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
      const auto rows = static_cast<double>(passes_[pass].rows);
      work.bytes += vectors_per_pass * rows * bytes_of(type_) / rounds;
      work.instructions += 40 * rows / warp_size / rounds;
      if (of_pass_[pass] == nullptr) continue;
      const Work product = of_pass_[pass]->problem.vector_work();
      work.gathers += product.gathers / rounds;
      work.gathered_bytes = std::max(work.gathered_bytes, product.gathered_bytes);
    }
    return work;
  }

  [[nodiscard]] Work graph_work() const {
    constexpr double index_bytes = 2;
    const auto products =
        std::ranges::count_if(of_pass_, [](const Operand* operand) { return operand != nullptr; });
    Work work = vector_work(static_cast<double>(passes_.size() + products));
    work.blocks = profile_.multiprocessors;
    work.warps_per_block = 32;
    work.chain = 12;  // Mostly the last block's wait for the others' sums.
    for (const Operand* operand : of_pass_) {
      if (operand == nullptr) continue;
      work.instructions +=
          (40 * operand->problem.entries() + 300 * operand->problem.rows()) / warp_size / work.rounds;
      work.bytes += (operand->problem.entries() * (index_bytes + operand->stored_bytes) +
                     operand->problem.vector_work().bytes) /
                    work.rounds;
    }
    return work;
  }

  [[nodiscard]] Work resident_work(const Team& team) const {
    Work work = vector_work(static_cast<double>(passes_.size()));
    work.barrier = team.barrier;
    work.blocks = team.blocks;
    work.warps_per_block = team.threads / warp_size;
    work.registers = 64;
    work.instructions += 120 * work.blocks * work.warps_per_block;
    work.chain = 5;
    for (std::size_t pass = 0; pass < passes_.size(); ++pass) {
      const Operand* operand = of_pass_[pass];
      const auto turns = static_cast<double>(
          operand != nullptr ? operand->groups_per_block(team)
                             : divide_up(passes_[pass].rows, std::int64_t{team.blocks} * team.threads));
      work.chain += turns * (operand != nullptr ? 5 : 2) / work.rounds;
      if (operand != nullptr)
        work.instructions += 150 * turns * work.blocks * work.warps_per_block / work.rounds;
    }
    return work;
  }

  std::span<const PassShape> passes_;
  ElementType type_;
  const LoopOptions& options_;
  Profile profile_;
  std::list<Operand> operands_;
  std::vector<const Operand*> of_pass_;
};

}  // namespace

LoopPlan::LoopPlan(std::span<const PassShape> passes, ElementType type, const LoopOptions& options,
                   const Teams& teams) {
  const Planner planner(passes, type, options);
  team = planner.choose(teams, explanation);
  if (team) {
    held = planner.hold(*team, owned_);
    explanation.layout =
        "padded rows, held in " + std::to_string(team->shared_bytes) + " bytes of each block's shared memory";
    for (const Buffer& buffer : owned_) explanation.bytes += buffer.bytes();
  } else {
    const Explanation product = products.emplace(planner.plan_products()).explain();
    explanation.layout = product.layout;
    explanation.bytes = product.bytes;
    const double lap_us = explanation.chosen().prediction.middle_us() * options.iterations_per_lap;
    laps_per_graph = static_cast<std::uint32_t>(std::clamp(graph_us / lap_us, 2.0, 32.0));
  }
}

// The default stream cannot be captured, so it takes one of its own.
CapturedGraph::CapturedGraph(const std::function<void(Stream)>& queue) {
  cudaStream_t stream = nullptr;
  gpu::check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  const std::shared_ptr<CUstream_st> own_stream(stream, cudaStreamDestroy);
  gpu::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  queue(stream);
  cudaGraph_t captured = nullptr;
  gpu::check(cudaStreamEndCapture(stream, &captured));
  const std::shared_ptr<CUgraph_st> own_captured(captured, cudaGraphDestroy);
  cudaGraphExec_t graph = nullptr;
  gpu::check(cudaGraphInstantiate(&graph, captured));
  graph_.reset(graph, cudaGraphExecDestroy);
}

}  // namespace warpfit::on_gpu
