#include "model/placement.hpp"

#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>
#include <vector>

#include "core/started.hpp"
#include "warpfit/warpfit.hpp"

namespace warpfit {
namespace {

struct SmallJobs {
  std::vector<int> offsets{0, 1, 2, 3};
  std::vector<int> diagonal{0, 1, 2};
  std::vector<int> next{1, 2, 0};
  std::vector<double> values{1, 2, 4};
  MatrixView matrix = csr(3, 3, offsets, diagonal, values);
  GraphView ring = adjacency(3, offsets, next).weighted(values);

  [[nodiscard]] std::vector<Backend> backends(std::int64_t runs) const {
    return {SpmvPlan<double>(matrix, {.products = runs}).backend(),
            CgPlan<double>(matrix, {.runs = runs}).backend(),
            PageRankPlan<double>(ring, {.runs = runs}).backend(), BfsPlan(ring, {.runs = runs}).backend(),
            ApspPlan(ring, {.runs = runs}).backend()};
  }
};

/// The GPU would be chosen for plain searches from each vertex of it.
void plan_all_pairs_of_a_path() {
  std::vector<int> from(20'000);
  std::vector<int> to(from.size());
  std::iota(from.begin(), from.end(), 0);
  std::iota(to.begin(), to.end(), 1);
  const ApspPlan plan(edge_list(std::ssize(from) + 1, from, to),
                      {.type = ElementType::i32, .limit = 5, .pairs = true});
}

TEST(Placement, SmallJobsDoNotStart_cuda) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process.
  const auto run = [] {
    const bool on_cpu = SmallJobs().backends(1) == std::vector(5, Backend::cpu);
    const bool is_right = order_chain(std::vector{40, 2, 50, 3, 60}).cost == 5460;
    plan_all_pairs_of_a_path();
    std::_Exit(on_cpu && is_right && !gpu::has_started() ? 0 : 1);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST(Placement, PlansForManyRunsTake_cuda) {
  if (!has_gpu()) GTEST_SKIP() << why_no_gpu();
  EXPECT_TRUE(gpu::has_started());
  EXPECT_EQ(SmallJobs().backends(0), std::vector(5, Backend::cuda));
  EXPECT_EQ(SmallJobs().backends(1), std::vector(5, Backend::cpu));
}

TEST(Placement, PathsFromTheCpuReachTheMemoryOf_cuda) {
  if (!has_gpu()) GTEST_SKIP() << why_no_gpu();
  const ApspPlan plan(SmallJobs().ring);
  ASSERT_EQ(plan.backend(), Backend::cpu);
  const std::vector<double> expected{0, 1, 3, 6, 0, 2, 4, 5, 0};
  std::vector<double> found(expected.size());
  const Buffer whole = plan.distances(Memory::device);
  copy_bytes(found.data(), whole.as<double>().data, whole.bytes());
  EXPECT_EQ(found, expected);

  std::ranges::fill(found, -1);
  const auto take = [&](const RowBlock& block) {
    EXPECT_EQ(block.distances.memory, Memory::device);
    copy_bytes(&found.at(3 * block.first_row), block.distances.data, block.distances.size * sizeof(double));
  };
  plan.for_each_block(take, {Memory::device});
  EXPECT_EQ(found, expected);
}

TEST(Placement, OnlyALargeGainIsWorthStartingAGpu) {
  EXPECT_TRUE(gpu_could_win(60e6, 1e6));
  EXPECT_FALSE(gpu_could_win(60e6, 61e6));
  EXPECT_FALSE(gpu_could_win(5));
  EXPECT_EQ(gpu_could_win(10e3), gpu::has_started());
}

}  // namespace
}  // namespace warpfit
