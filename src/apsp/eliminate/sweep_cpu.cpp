// Sweeps on the CPU. Each thread takes a few sources as its lanes, sweeps in a scratch of its own, and turns
// that on its side into rows of the answer.
#include <omp.h>

#include <algorithm>
#include <span>

#include "apsp/eliminate/factors.hpp"
#include "apsp/eliminate/offer.hpp"
#include "apsp/eliminate/sweep_cpu.hpp"

namespace warpfit::on_cpu {
namespace eliminate {
namespace {

template <class T>
class Sweeper {
 public:
  Sweeper(const apsp::Problem& problem, std::shared_ptr<const Layout> layout, int threads, int register_bytes)
      : factors_(problem.graph, std::move(layout), nullptr),
        spaces_(threads),
        descend_(ForRegisters<Descend<T>, const Batch<T>&>::of(register_bytes)) {
    for (Space& space : spaces_) space.scratch = Buffer(thread_bytes(factors_.layout()), Memory::host);
  }

  void fill(const apsp::Block& block) {
    factors_.prepare(block, LanesAre::sources);
    const std::int64_t batches = divide_up(block.count, lanes<T>);
    const int threads = batches > 1 ? std::ssize(spaces_) : 1;
#pragma omp parallel for schedule(static) num_threads(threads)
    for (std::int64_t batch = 0; batch < batches; ++batch) {
      const std::int64_t first = batch * lanes<T>;
      const std::size_t count = std::min<std::int64_t>(lanes<T>, block.count - first);
      apsp::Rows answer = block.rows;
      answer.data = answer.row<char>(first * bytes_of(answer.type));
      sweep(spaces_[omp_get_thread_num()], {block.host_sources + first, count}, answer);
    }
  }

 private:
  struct alignas(64) Space {
    Buffer scratch;
    Lanes lanes;
  };

  void sweep(Space& space, std::span<const std::uint32_t> sources, const apsp::Rows& answer) const {
    const Layout& layout = factors_.layout();
    space.lanes.assign(layout, sources);
    T* const rows = space.scratch.template as<T>().data;
    T* const labels = rows + std::int64_t{layout.vertices} * lanes<T>;
    for (std::size_t label = 0; label < sources.size(); ++label) {
      factors_.panels.climb(space.lanes.rows[label], labels + label * layout.label_pitch + layout.core_pitch);
    }
    descend_({layout, space.lanes, factors_.panels.core, factors_.panels.away, labels, rows, answer});
  }

  Factors<T> factors_;
  std::vector<Space> spaces_;
  void (*descend_)(const Batch<T>&);
};

Work work_of(const apsp::Problem& problem, const Layout& layout, int threads, int register_bytes) {
  const Census census(layout, problem);
  const int value_bytes = bytes_of(problem.graph.type);
  const double lanes = round_up(problem.rows, row_bytes / value_bytes);
  // A sum across the core has a load of its own. A row is stored, loaded, turned and stored twice more.
  const double steps =
      lanes * (1.6 * census.product_sums + 16.0 * layout.vertices) + 5 * problem.rows * census.crossing_sums;
  const double spilled = std::min(1.0, threads * thread_bytes(layout) / problem.profile.cache_bytes);
  return {.blocks = 1.0 * threads,
          .bytes = lanes * layout.vertices * (bytes_of(problem.block_type) + 3 * spilled * value_bytes),
          .instructions = steps * value_bytes / register_bytes * instructions_for_register(register_bytes) +
                          problem.rows * census.climb_sums + census.factor_sums};
}

Sweeps sweeps(const apsp::Problem& problem, const std::shared_ptr<const Layout>& layout) {
  const int value_bytes = bytes_of(problem.graph.type);
  const std::size_t bytes = thread_bytes(*layout);
  const auto threads = static_cast<int>(std::min<std::size_t>(
      {problem.budget_bytes / bytes, static_cast<std::size_t>(problem.profile.multiprocessors),
       static_cast<std::size_t>(divide_up(problem.rows, row_bytes / value_bytes))}));
  if (threads == 0) return {};
  const std::vector<int> widths = register_widths();
  const auto asked = std::ranges::find(widths, setting(problem, "registers=").value_or(0));
  const int register_bytes = asked == widths.end() ? widths.front() : *asked;
  const auto build = [=, &problem] {
    return with_working_type(problem.graph.type, [&](auto zero) -> std::function<void(const apsp::Block&)> {
      const auto sweeper =
          std::make_shared<Sweeper<decltype(zero)>>(problem, layout, threads, register_bytes);
      return [sweeper](const apsp::Block& block) { sweeper->fill(block); };
    });
  };
  return {work_of(problem, *layout, threads, register_bytes), threads * bytes, build,
          " registers=" + std::to_string(register_bytes)};
}

}  // namespace

}  // namespace eliminate

void offer_eliminate(const apsp::Problem& problem, apsp::Candidates& candidates) {
  apsp::eliminate::offer(
      problem, {eliminate::sweeps, std::int64_t{eliminate::lanes<float>} * problem.profile.multiprocessors},
      candidates);
}

}  // namespace warpfit::on_cpu
