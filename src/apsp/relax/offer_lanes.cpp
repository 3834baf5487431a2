#include <cmath>
#include <memory>
#include <string>

#include "apsp/relax/lanes.hpp"
#include "apsp/relax/outlook.hpp"
#include "apsp/relax/places.hpp"
#include "apsp/relax/search_cpu.hpp"
#include "apsp/relax/threads.hpp"
#include "core/arithmetic.hpp"
#include "primitives/registers.hpp"

namespace warpfit::on_cpu {
namespace {

using namespace apsp;

/// What a strip may look at before its sources would have cost less one by one. A small graph is never given
/// up.
std::int64_t break_even(const Graph& graph, LaneOrder order, int width) {
  return (1 << 20) + (order == LaneOrder::sweeps ? 2 * width * (graph.arcs + graph.vertices)
                                                 : (2 + width / 4) * (graph.arcs + 5 * graph.vertices));
}

/// Searches one by one where a strip's sources prove to lie too far apart. Each failure in a row doubles the
/// strips for which it does not try.
template <class T>
class Worker {
 public:
  static constexpr int width = LaneSearch<T>::width;
  static constexpr std::size_t bytes_per_vertex =
      LaneSearch<T>::bytes_per_vertex + Search<T>::bytes_per_vertex;

  Worker(const Graph& graph, double limit, LaneOrder order)
      : lanes_(graph.out(Memory::host), graph.vertices, limit, order, break_even(graph, order, width),
               register_widths().front()),
        single_(graph.out(Memory::host), graph.vertices, limit, patience_for(graph)) {}

  void fill(const Block& block, std::span<const std::uint32_t> rows) {
    if (skips_ > 0) {
      --skips_;
    } else if (lanes_.fill(block, rows)) {
      next_skips_ = 0;
      return;
    } else {
      skips_ = std::exchange(next_skips_, 2 * next_skips_ + 1);
    }
    for (const std::uint32_t row : rows) single_.fill(block, row);
  }

 private:
  LaneSearch<T> lanes_;
  Search<T> single_;
  std::int64_t skips_ = 0;
  std::int64_t next_skips_ = 0;
};

template <class T>
Method build_lanes(const Problem& problem, LaneOrder order, int threads) {
  constexpr int width = Worker<T>::width;
  const auto workers = std::make_shared<std::vector<Worker<T>>>();
  for (int thread = 0; thread < threads; ++thread) workers->emplace_back(problem.graph, problem.limit, order);
  Method method;
  method.fill = [workers, ranks = ranks_by_place(problem.graph, width)](const Block& block) {
    const std::vector<std::uint32_t> rows = rows_by_rank(block, ranks);
    share_out(*workers, divide_up(block.count, width), [&](Worker<T>& worker, std::int64_t strip) {
      worker.fill(block,
                  {rows.data() + strip * width, rows.data() + std::min(block.count, (strip + 1) * width)});
    });
  };
  method.batch = order == LaneOrder::sweeps ? threads * width : batch_for_gathering(problem, threads * width);
  method.description = "lists of arcs, and a strip of " + std::to_string(width) + " searches for each thread";
  method.bytes = problem.graph.vertices * (threads * Worker<T>::bytes_per_vertex + sizeof(std::uint32_t));
  return method;
}

Work work_of(const Problem& problem, const Outlook& outlook, LaneOrder order, int width, int threads) {
  const auto vertices = static_cast<double>(problem.graph.vertices);
  const double strips = std::ceil(1.0 * problem.rows / width / threads) * threads;
  const double pack =
      instructions_for_register(register_widths().front()) * line_bytes / register_widths().front();
  const bool sweeps = order == LaneOrder::sweeps;
  const double passes = sweeps ? 3 + outlook.depth / 3 : strip_passes(problem, outlook, width);
  Work work;
  work.blocks = threads;
  work.bytes =
      1.0 * problem.rows * vertices * bytes_of(problem.block_type) + strips * vertices * 2 * line_bytes;
  work.instructions =
      strips *
      (passes * (outlook.arcs * (4 * pack + (sweeps ? 14 : 30)) + outlook.vertices * (sweeps ? 40 : 200)) +
       vertices * (5 * width + (sweeps ? 4 * passes : 0)));
  work.gathers = strips * passes * (outlook.vertices + outlook.arcs / 4);
  work.gathered_bytes = arc_bytes(problem.graph) + threads * vertices * line_bytes;
  return work;
}

}  // namespace

void offer_lanes(const Problem& problem, const Outlook& outlook, Candidates& candidates) {
  with_distance_type(problem.graph.type, [&]<class T>(T) {
    if constexpr (!std::is_same_v<T, std::int64_t>) {
      const auto bytes = static_cast<double>(problem.graph.vertices * Worker<T>::bytes_per_vertex);
      const int threads = threads_within(problem, divide_up(problem.rows, Worker<T>::width), bytes);
      if (threads == 0 || problem.rows > INT32_MAX) return;
      for (const LaneOrder order : {LaneOrder::sweeps, LaneOrder::nearest_first}) {
        candidates.push_back({"relax lanes=" + std::to_string(Worker<T>::width) +
                                  (order == LaneOrder::sweeps ? " order=sweeps" : " order=nearest") +
                                  " threads=" + std::to_string(threads),
                              work_of(problem, outlook, order, Worker<T>::width, threads),
                              listing_us(problem) + ranking_us(problem.graph) +
                                  streaming_us(problem.profile, threads * bytes, 1),
                              [&problem, order, threads] { return build_lanes<T>(problem, order, threads); },
                              threads * bytes});
      }
    }
  });
}

}  // namespace warpfit::on_cpu
