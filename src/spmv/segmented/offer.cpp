// The segmented candidates, and the work that each would do.
#include <memory>
#include <string>
#include <utility>

#include "model/mappings.hpp"
#include "spmv/segmented/segmented.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

using std::to_string;

struct Offers {
  const Problem& problem;
  Candidates& candidates;
  double bytes_per_entry;

  [[nodiscard]] Work work_of(StripLimits limits, const HotColumns& hot, SegmentedLaunch launch) const {
    const Features& features = problem.features;
    const double steps = problem.entries() / warp_size;
    const double strips = std::ceil(1.1 * std::max(steps / limits.depth, problem.rows() / limits.rows));
    const double depth = steps / std::max(strips, 1.0);
    const bool resident = launch.blocks <= problem.profile.multiprocessors;
    Work work = problem.vector_work();
    work.blocks = launch.blocks;
    work.warps_per_block = launch.warps;
    work.light_blocks = light_blocks(launch.blocks, launch.warps, strips);
    work.registers = 64;
    work.bytes += problem.entries() * bytes_per_entry + strips * (sizeof(Strip) + Strip::notes_at / 2.0);
    work.gathers =
        problem.entries() *
            std::min(resident ? features.misses_per_entry : features.sectors_per_entry, 1 - hot.share) +
        static_cast<double>(hot.shape.in_block) * launch.blocks;
    if (resident && hot.shape.count == 0) {  // Each block is at a place of its own in x.
      const double apart = 1.5 * features.misses_per_entry * long_run_length * 32 * launch.blocks;
      work.gathered_bytes = std::max(work.gathered_bytes, std::min(apart, problem.x_bytes()));
    }
    // Lanes that are many rows apart read different lines of x, and the cache looks those up in turn.
    const double lines = std::min<double>(warp_size, 6 * depth / std::max(features.mean_length, 1.0));
    work.instructions = steps * (16 + 1.5 * lines) + strips * 200 + problem.rows() / 2;
    work.chain = (4 + depth / 4) * std::ceil(strips / launch.blocks / launch.warps);
    work.longest_chain =
        work.chain + (std::cmp_greater(features.lengths.longest, warp_size * limits.depth) ? 24 : 14);
    return work;
  }

  void add(StripLimits limits, const std::shared_ptr<HotColumns>& hot, SegmentedLaunch launch) const {
    const Work work = work_of(limits, *hot, launch);
    candidates.push_back(
        {(hot->shape.count > 0 ? "hot columns=" + to_string(hot->shape.count) : "segmented") +
             " depth=" + to_string(limits.depth) + " rows=" + to_string(limits.rows) +
             " threads=" + to_string(launch.warps * warp_size),
         work, streaming_us(problem.profile, 4 * (problem.csr_bytes() + work.bytes), 12),
         built_on_gpu([&problem = problem, limits, hot, launch] {
           return build_segmented(problem, limits, *hot, launch);
         }),
         work.bytes - problem.vector_work().bytes});
  }

  /// Only where x misses a multiprocessor's cache, and each block would use its copy many times over.
  void add_hot() const {
    const Profile& profile = problem.profile;
    const StripLimits limits{most_strip_depth, problem.features.mean_length > 24 ? 64 : 128};
    // The cache shares this memory, and needs a quarter of it for the loads that are on their way.
    const int room = (profile.shared_bytes_per_block - 65 * 1024) / bytes_of(problem.csr.type) -
                     hot_block_warps * limits.rows;
    const double misses = problem.features.misses_per_entry;
    const std::int64_t each = std::min<std::int64_t>(room, problem.csr.columns / 2);
    if (misses < 0.25 || each <= 0 || misses * problem.entries() <= 2.0 * each * profile.multiprocessors ||
        problem.csr.columns > std::min<std::int64_t>(problem.csr.entries, INT32_MAX)) {
      return;
    }
    const bool paired = profile.cluster_blocks > 1 && profile.multiprocessors % 2 == 0;
    const auto hot = std::make_shared<HotColumns>(find_hot_columns(problem, each, paired));
    if (hot->share > 0.1) add(limits, hot, {profile.multiprocessors, hot_block_warps, 0});
  }
};

}  // namespace

void offer_segmented(const Problem& problem, Candidates& candidates) {
  const Features& features = problem.features;
  const Offers offers{problem, candidates, strip_bytes_per_entry(problem)};
  const auto none = std::make_shared<HotColumns>();
  const int multiprocessors = problem.profile.multiprocessors;
  // More rows fill a strip better, and their sums take the place of x in the multiprocessor's cache.
  const int rows = features.mean_length < 3 ? most_strip_rows : most_strip_rows / 2;
  // A light strip would spend its time waiting for memory. Others keep the L2 cache busy enough.
  const int prefetch = offers.bytes_per_entry < 5 && features.misses_per_entry < 0.1 ? 4096 : 0;
  for (const int depth : {32, 16, 8}) offers.add({depth, rows}, none, {multiprocessors, 32, prefetch});
  // Blocks that come and go work near each other, which keeps more of x in the L2 cache.
  for (const int depth : {32, 16}) {
    offers.add({depth, rows}, none, {8 * multiprocessors, 16, 0});
    offers.add({depth, rows}, none, {64 * multiprocessors, 4, 0});
  }
  offers.add_hot();
}

}  // namespace warpfit::WARPFIT_SIDE
