#include "core/scratch.hpp"
#include "iterate/plan_gpu.cuh"

namespace warpfit::on_gpu {
namespace {

/// Long enough to hide the host's look at the state. The products that follow the last iteration are wasted.
constexpr double graph_us = 1000;

std::vector<HeldMatrix> hold(const LoopOffers& offers, const LapShape& resident, const Team& team,
                             Stream stream, std::vector<Buffer>& owned) {
  const std::vector<PassShape>& passes = resident.passes;
  std::vector<HeldMatrix> held(passes.size());
  std::uint32_t shared_at = 0;
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    const LoopOperand* operand = offers.operand_of(passes[pass]);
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
                  owned.emplace_back(make_scratch(layout.scratch_bytes, stream)).as<char>().data};
    shared_at += operand->shared_bytes(team);
  }
  finish(stream);
  return held;
}

/// Plans from the validated arrays, which are sorted and on the device.
Products plan_products(const LoopOffers& offers, const LapShape& graph, Stream stream) {
  std::vector<PassShape> passes = graph.passes;
  std::vector<MatrixView> views(passes.size());
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    const LoopOperand* operand = offers.operand_of(passes[pass]);
    if (operand == nullptr) continue;
    views[pass] = view_of(operand->csr);
    passes[pass].matrix = &views[first_alike(graph.passes, pass)];
  }
  return {spmv_side(), passes, graph.type, {.stream = stream, .candidate = offers.product_wanted()}};
}

}  // namespace

LoopPlan::LoopPlan(const LapShape& resident, const LapShape& graph, const LoopOptions& options,
                   const Teams& teams) {
  const LoopOffers offers(resident, graph, options, gpu_profile());
  team = offers.choose(teams, explanation);
  if (team) {
    held = hold(offers, resident, *team, options.stream, owned_);
    explanation.layout =
        "padded rows, held in " + std::to_string(team->shared_bytes) + " bytes of each block's shared memory";
    for (const Buffer& buffer : owned_) explanation.bytes += buffer.bytes();
  } else {
    const Explanation product = products.emplace(plan_products(offers, graph, options.stream)).explain();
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
