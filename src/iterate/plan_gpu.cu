#include <list>
#include <set>

#include "core/scratch.hpp"
#include "iterate/plan_gpu.cuh"
#include "spmv/padded/widths.hpp"

namespace warpfit::on_gpu {
namespace {

constexpr double vectors_per_pass = 5;  ///< A guess at what a pass reads and writes, with its x.
constexpr int own_shared_bytes = 4096;  ///< For the kernel's state and sums.

/// Long enough to hide the host's look at the state. The products that follow the last iteration are wasted.
constexpr double graph_us = 1000;

/// A matrix as the planner sees it.
struct Operand {
  Operand(const MatrixView& matrix, ElementType type, Stream stream)
      : source(&matrix),
        csr(validated_csr(stream, matrix, type, false)),
        problem{stream, csr, measure_features(stream, csr, true), gpu_profile(), false},
        stored_bytes(problem.features.values.stored_bytes),
        threads(csr.rows <= most_held_rows ? padded_threads(problem.features.lengths, held_depth)
                                           : std::nullopt) {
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

  const MatrixView* source;
  Csr csr;
  Problem problem;
  int stored_bytes;  ///< By a product on its own.
  std::optional<std::int64_t> threads;
};

class Planner {
 public:
  Planner(const LapShape& resident, const LapShape& graph, const LoopOptions& options)
      : resident_(resident), graph_(graph), options_(options), profile_(gpu_profile()) {
    for (const LapShape* lap : {&graph, &resident}) {
      for (const PassShape& pass : lap->passes) {
        if (pass.matrix != nullptr && operand_of(pass) == nullptr)
          operands_.emplace_back(*pass.matrix, lap->type, options.stream);
      }
    }
  }

  /// No team is the graph.
  std::optional<Team> choose(const LoopPlan::Teams& teams, Explanation& explanation) const {
    std::vector<Candidate<std::optional<Team>>> candidates{
        {"graph", graph_work(), 0, [] { return std::nullopt; }}};
    for (const int threads : block_sizes()) {
      const std::int64_t blocks =
          std::min<std::int64_t>(profile_.multiprocessors, divide_up(most_threads(), threads));
      for (Team team : teams(profile_, threads, blocks)) {
        std::int64_t bytes = 0;
        for (const Operand& operand : operands_) bytes += operand.shared_bytes(team);
        if (team.barrier == Barrier::launch || bytes > profile_.shared_bytes_per_block - own_shared_bytes)
          continue;
        team.shared_bytes = static_cast<int>(bytes);
        candidates.push_back({"resident " + team.name(), resident_work(team), 0, [team] { return team; }});
      }
    }
    if (!operands_.empty())
      explanation.features = operands_.front().problem.features.named(operands_.front().csr);
    return build_cheapest(profile_, candidates, {0, product_wanted().empty() ? options_.candidate : "graph"},
                          explanation);
  }

  std::vector<HeldMatrix> hold(const Team& team, std::vector<Buffer>& owned) const {
    const std::vector<PassShape>& passes = resident_.passes;
    std::vector<HeldMatrix> held(passes.size());
    std::uint32_t shared_at = 0;
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      const Operand* operand = operand_of(passes[pass]);
      if (operand == nullptr) continue;
      if (const std::size_t first = first_alike(passes, pass); first < pass) {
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
    std::vector<PassShape> passes = graph_.passes;
    std::vector<MatrixView> views(passes.size());
    for (std::size_t pass = 0; pass < passes.size(); ++pass) {
      const Operand* operand = operand_of(passes[pass]);
      if (operand == nullptr) continue;
      views[pass] = view_of(operand->csr);
      passes[pass].matrix = &views[first_alike(graph_.passes, pass)];
    }
    return {spmv_side(), passes, graph_.type, {.stream = options_.stream, .candidate = product_wanted()}};
  }

 private:
  [[nodiscard]] const Operand* operand_of(const PassShape& pass) const {
    const auto found = std::ranges::find(operands_, pass.matrix, &Operand::source);
    return found != operands_.end() ? &*found : nullptr;
  }

  [[nodiscard]] std::string product_wanted() const {
    constexpr std::string_view graph = "graph ";
    return options_.candidate.starts_with(graph) ? options_.candidate.substr(graph.size()) : "";
  }

  [[nodiscard]] std::int64_t most_threads() const {
    std::int64_t most = 0;
    for (const PassShape& pass : resident_.passes) most = std::max(most, pass.rows);
    for (const Operand& operand : operands_) most = std::max(most, operand.threads.value_or(0));
    return most;
  }

  /// Powers of two, and the size that gives every multiprocessor the same work. A block has a warp for each
  /// sum.
  [[nodiscard]] std::set<int> block_sizes() const {
    constexpr int largest = 1024;
    int unit = warp_size;
    for (const Operand& operand : operands_)
      unit =
          std::max(unit, widths_of(operand.problem.features.lengths, held_depth).value_or(Widths{}).widest());
    const std::int64_t each = std::max<std::int64_t>(divide_up(most_threads(), profile_.multiprocessors), 1);
    const std::int64_t even =
        std::max<std::int64_t>(divide_up(each, divide_up(each, largest)), resident_.sums * warp_size);
    return {256, 512, largest, static_cast<int>(std::min<std::int64_t>(round_up(even, unit), largest))};
  }

  /// Of the mean round, but for the matrices. No product is stored.
  [[nodiscard]] Work vector_work(const LapShape& lap, double rounds) const {
    Work work{.rounds = rounds / lap.iterations};
    for (const PassShape& pass : lap.passes) {
      const double elements = static_cast<double>(pass.rows) * std::max(pass.vectors, 1);
      work.bytes += vectors_per_pass * elements * bytes_of(lap.type) / rounds;
      work.instructions += 40 * elements / warp_size / rounds;
      const Operand* operand = operand_of(pass);
      if (operand == nullptr) continue;
      const Work product = operand->problem.vector_work();
      // Pairs take twice the sectors, until each entry has its own.
      work.gathers += std::min(pass.vectors * product.gathers, operand->problem.entries()) / rounds;
      work.gathered_bytes = std::max(work.gathered_bytes, pass.vectors * product.gathered_bytes);
    }
    return work;
  }

  /// A product is two launches: the second adds up its sums.
  [[nodiscard]] Work graph_work() const {
    constexpr double index_bytes = 2;
    double rounds = 0;
    for (const PassShape& pass : graph_.passes) rounds += 1 + pass.vectors;
    Work work = vector_work(graph_, rounds);
    work.blocks = profile_.multiprocessors;
    work.warps_per_block = 32;
    work.chain = 12;  // Mostly the last block's wait for the others' sums.
    for (const PassShape& pass : graph_.passes) {
      const Operand* operand = operand_of(pass);
      if (operand == nullptr) continue;
      const Problem& problem = operand->problem;
      work.instructions += (40 * problem.entries() + 300 * problem.rows()) / warp_size / rounds;
      work.bytes += problem.entries() * (index_bytes + operand->stored_bytes) / rounds;
    }
    return work;
  }

  [[nodiscard]] Work resident_work(const Team& team) const {
    const auto rounds = static_cast<double>(resident_.passes.size());
    Work work = vector_work(resident_, rounds);
    work.barrier = team.barrier;
    work.blocks = team.blocks;
    work.warps_per_block = team.threads / warp_size;
    work.registers = 64;
    work.shared_bytes = team.shared_bytes;
    work.instructions += 120 * work.blocks * work.warps_per_block;
    work.chain = 5;
    for (const PassShape& pass : resident_.passes) {
      const Operand* operand = operand_of(pass);
      const auto turns = static_cast<double>(
          operand != nullptr ? operand->groups_per_block(team)
                             : divide_up(pass.rows, std::int64_t{team.blocks} * team.threads));
      work.chain += turns * (operand != nullptr ? 5 : 2) / rounds;
      if (operand != nullptr)
        work.instructions += (100 + 50 * pass.vectors) * turns * work.blocks * work.warps_per_block / rounds;
    }
    return work;
  }

  const LapShape& resident_;
  const LapShape& graph_;
  const LoopOptions& options_;
  Profile profile_;
  std::list<Operand> operands_;
};

}  // namespace

LoopPlan::LoopPlan(const LapShape& resident, const LapShape& graph, const LoopOptions& options,
                   const Teams& teams) {
  const Planner planner(resident, graph, options);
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
    const double lap_us = explanation.chosen().prediction.middle_us() * graph.iterations;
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
