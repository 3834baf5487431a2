// What advice must never do, and what it must find.
#include "warpfit/advise.hpp"

#include "kernel/advise/check.hpp"
#include "kernel/advise/counters.hpp"
#include "kernel/advise/estimate.hpp"
#include "kernel/built_ptx.hpp"
#include "kernel/support.hpp"

namespace warpfit::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::Field;
using ::testing::Le;

KernelLaunch launch_of(const std::string& kernel, Dim3 size, Dim3 block,
                       std::vector<KernelArgument> arguments = {}) {
  const std::string count = std::to_string(ptx::volume(size));
  if (arguments.empty())
    arguments = {
        {"n", std::to_string(size[0])}, {"in", "f32[" + count + "]"}, {"out", "f32[" + count + "]:0"}};
  static const SourceFile file(cases_ptx, "cases.ptx");
  return {.file = file.path, .kernel = kernel, .size = size, .block = block, .arguments = arguments};
}

KernelLaunch line_of(const std::string& kernel, std::int64_t size, std::int64_t block) {
  return launch_of(kernel, {size, 1, 1}, {block, 1, 1});
}

Advice advice_for(const KernelLaunch& launch) { return advise(launch, {.backend = Backend::cpu}); }

std::vector<std::int64_t> threads_weighed(const KernelLaunch& launch) {
  std::vector<std::int64_t> threads;
  for (const LaunchShape& shape : advice_for(launch).shapes) threads.push_back(ptx::volume(shape.block));
  return threads;
}

/// The blocks that the check lets through, whatever their speed.
std::vector<Dim3> passing(const KernelLaunch& launch) {
  const kernel::Subject subject(launch);
  const std::vector<kernel::Shape> shapes = kernel::candidate_shapes(subject, 48 << 10).all;
  EXPECT_GT(shapes.size(), 4);
  std::vector<Dim3> blocks;
  for (std::size_t s = 1; s < shapes.size(); s += 1 + shapes.size() / 12) {
    if (kernel::Checker(subject, shapes[0]).check(shapes[s]).passes())
      blocks.push_back(shapes[s].launch.block);
  }
  return blocks;
}

TEST(Advice, KeepsWithinLaunchBoundsRegistersAndSharedMemory) {
  EXPECT_THAT(threads_weighed(line_of("bounded", 1 << 20, 64)),
              ::testing::UnorderedElementsAre(32, 64, 96, 128));
  EXPECT_THAT(threads_weighed(line_of("hungry", 1 << 16, 64)), Each(Le(512)));
  EXPECT_THAT(error_of([] { advice_for(line_of("hungry", 1 << 16, 1024)); }),
              HasSubstr("registers a thread do not fit"));
  KernelLaunch launch = line_of("any_sum", 1 << 20, 64);
  launch.shared = "256 * threads";
  EXPECT_THAT(threads_weighed(launch), Each(Le(192)));
}

TEST(Advice, FillsTheMultiprocessorsOfASmallGrid) {
  for (const int size : {4300, 8192, 30'000})
    EXPECT_GE(advice_for(line_of("scale", size, 1024)).grid[0], 132) << size;
}

TEST(Advice, NeverChangesTheBlockThatATileOrAReductionCountsOn) {
  for (const int size : {8192, 1 << 22}) {
    EXPECT_THAT(passing(line_of("sum_of_256", size, 256)), ::testing::IsEmpty());
    EXPECT_THAT(passing(line_of("sums_by_block", size, 256)), ::testing::IsEmpty());
    EXPECT_THAT(passing(line_of("written_stride", size, 256)), ::testing::IsEmpty());
  }
  EXPECT_THAT(passing(line_of("most_of_256", 1 << 20, 256)), ::testing::IsEmpty());
  EXPECT_THAT(passing(launch_of("tile_of_16", {2048, 2048, 1}, {16, 16, 1})), ::testing::IsEmpty());
  EXPECT_THAT(advice_for(line_of("sum_of_256", 8192, 256)).check, HasSubstr("the shape in use is kept"));
}

TEST(Advice, ChangesTheBlockOfAReductionThatFollowsIt) {
  KernelLaunch launch = line_of("any_sum", 1 << 20, 256);
  launch.shared = "4 * threads";
  const std::vector<Dim3> blocks = passing(launch);
  EXPECT_THAT(blocks, Contains(Dim3{1024, 1, 1}));
  EXPECT_THAT(blocks, ::testing::Not(Contains(Dim3{96, 1, 1})));  // Its halving needs a power of two.
}

TEST(Advice, TestsTheStrideOfAFixedGrid) {
  KernelLaunch launch = line_of("grid_stride", 1 << 26, 1024);
  launch.grid = "20";
  EXPECT_EQ(passing(launch).size(), 9);
  launch.kernel = "stride_of_1024";
  EXPECT_THAT(passing(launch), ::testing::IsEmpty());
}

TEST(Advice, NeverWidensAnAxisThatTheKernelDoesNotRead) {
  for (const LaunchShape& shape : advice_for(launch_of("scale", {4096, 64, 1}, {32, 1, 1})).shapes)
    EXPECT_EQ(shape.block[1], 1);
}

TEST(Advice, CoversEveryElementOfAStencilWithAHalo) {
  const std::vector<KernelArgument> arguments{{"n", "50000"}, {"in", "f32[n]"}, {"out", "f32[n]"}};
  KernelLaunch launch = launch_of("halo", {199 * 256, 1, 1}, {256, 1, 1}, arguments);
  launch.shared = "4 * threads";
  for (const Dim3& block : passing(launch)) {
    EXPECT_GE((launch.size[0] + block[0] - 1) / block[0] * (block[0] - 4), 50'000) << block[0];
  }
  launch.size[0] = 50'000;
  launch.grid = "ceil(n / (block.x - 4))";
  EXPECT_EQ(passing(launch).size(), 9);
  launch.grid = "ceil(n / 252) * 256 / block.x";
  EXPECT_THAT(passing(launch), ::testing::Not(Contains(Dim3{32, 1, 1})));
}

TEST(Advice, GivesAKernelWithNoGuardOnlyBlocksThatDivideItsSize) {
  const std::vector<Dim3> blocks = passing(line_of("unguarded", 1 << 20, 256));
  EXPECT_EQ(blocks.size(), 5);
  for (const Dim3& block : blocks) EXPECT_EQ((1 << 20) % block[0], 0);
}

TEST(Advice, KeepsTheShapeOfAKernelThatRacesOrWritesNothing) {
  for (const auto& [kernel, cause] :
       {std::pair("shift_in_place", "threads race at"), std::pair("missing_barrier", "threads race at"),
        std::pair("idle", "writes nothing")}) {
    const Advice advice = advice_for(line_of(kernel, 8192, 1024));
    EXPECT_EQ(advice.block[0], 1024);
    EXPECT_THAT(advice.check, HasSubstr(cause));
  }
}

TEST(Advice, TurnsTheBlockOfAKernelThatTakesXForTheRow) {
  const Advice advice = advice_for(launch_of("by_rows", {2048, 2048, 1}, {32, 8, 1}));
  EXPECT_LE(advice.block[0], 8);
  ASSERT_FALSE(advice.reasons.empty());
  EXPECT_EQ(advice.reasons[0].cause, "coalescing");
  EXPECT_THAT(advice.reasons[0].place, HasSubstr("cases.cu:"));
  EXPECT_THAT(advice.reasons[0].text, HasSubstr("not 32"));
  EXPECT_LT(advice.prediction.high_us, advice.current.prediction.middle_us());
}

TEST(Activity, SampledCountsAreThoseOfTheWholeLaunch) {
  const std::vector<KernelArgument> arguments{{"n", "100000"}, {"in", "f32[n * n]"}, {"out", "f32[n]"}};
  const kernel::Subject subject(launch_of("row_sums", {100'000, 1, 1}, {256, 1, 1}, arguments));
  const kernel::Shape shape = kernel::candidate_shapes(subject, 0).all[0];
  const kernel::Activity activity =
      sample(shape, subject.bind(shape.variant->kernel, subject.problem()).regions);
  EXPECT_NEAR(activity.total[kernel::Count::load_sectors], 1e10, 1e8);
  EXPECT_NEAR(activity.total[kernel::Count::block_sectors], 1e10 / 8, 2e7);
  EXPECT_LT(activity.interpreted, 50'000);
}

TEST(Advice, Briefly_trial_runs_on_cuda_time_the_best_few_and_compare_them) {
  if (!has_gpu()) GTEST_SKIP() << why_no_gpu();
  const Advice advice = advise(launch_of("by_rows", {2048, 2048, 1}, {32, 8, 1}), {.trials = 3});
  EXPECT_EQ(
      std::ranges::count_if(advice.shapes, [](const LaunchShape& shape) { return shape.measured_us > 0; }),
      4);
  EXPECT_THAT(advice.shapes, Each(Field(&LaunchShape::objection, "")));
  EXPECT_THAT(advice.check, HasSubstr("on the GPU, whole outputs match"));
}

TEST(Counters, NameTheLargestGain) {
  const std::vector<kernel::Counters> launches = kernel::parse_counters(R"csv(==PROF== Connected
"0","k(int, float *)","sm__cycles_active.max","cycle","10,000"
"0","k(int, float *)","l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum","","8,000"
"0","k(int, float *)","lts__t_sectors_op_read.sum","sector","1,100"
"1","k(int, float *)","l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum","","0"
"1","k(int, float *)","lts__t_sectors_op_read.sum","sector","1,000"
)csv");
  ASSERT_EQ(launches.size(), 2);
  const std::vector<Reason> reasons = kernel::explain_gap(launches[0], launches[1]);
  ASSERT_EQ(reasons.size(), 1);
  EXPECT_EQ(reasons[0].cause + ": " + reasons[0].text, "bank conflicts: 0 conflicts, not 8000");
}

TEST(Counters, AFailureQuotesTheProfiledProgram) {
  EXPECT_EQ(kernel::complaints_in("==PROF== Connected\nprogram: no such kernel\n\"0\",\"k\"\n"
                                  "==ERROR== The application returned an error code (1).\n"),
            ": program: no such kernel; The application returned an error code (1).");
}

}  // namespace
}  // namespace warpfit::testing
