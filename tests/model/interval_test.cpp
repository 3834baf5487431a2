// The model's arithmetic, on a device of round numbers. Each expected value is worked out beside it.
#include "model/interval.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "model/mappings.hpp"

namespace warpfit {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr double endless = 1e30;

/// Four multiprocessors, on which only instructions and launches take time.
Profile device() {
  return {.backend = Backend::cuda,
          .multiprocessors = 4,
          .warps_per_multiprocessor = 16,
          .shared_bytes_per_block = 1000,
          .cache_bytes = 1000,
          .memory_bytes_per_us = endless,
          .memory_gathers_per_us = endless,
          .cache_bytes_per_us = endless,
          .cache_gathers_per_us = endless,
          .instructions_per_us = 100,
          .blocks_per_us = endless,
          .launch_us = 1};
}

void expect_mappings(const Profile& profile, const Work& work, const std::array<double, 4>& expected_us) {
  const Prediction time = predict(profile, work);
  EXPECT_THAT(time.mappings_us, Pointwise(DoubleNear(1e-9), expected_us));
  EXPECT_NEAR(time.low_us, expected_us.front(), 1e-9);
  EXPECT_NEAR(time.high_us, expected_us.back(), 1e-9);
}

/// Each block has 8 warps and takes 10 us.
Work blocks(double count) { return {.blocks = count, .warps_per_block = 8, .instructions = 1000 * count}; }

TEST(Mappings, AgreeWhenBlocksDivideEvenly) { expect_mappings(device(), blocks(8), {21, 21, 21, 21}); }

TEST(Mappings, StepUpWithOneBlockMore) { expect_mappings(device(), blocks(9), {23.5, 31, 31, 31}); }

TEST(Mappings, CannotShareOutOneBlock) { expect_mappings(device(), blocks(1), {11, 11, 11, 11}); }

TEST(Mappings, ClassBlocksByTheirActiveWarps) {
  // Five blocks of 8 warps and five of 2, at 1 us a warp. Balanced: 50 / 4. The heavy ones whole: two on one
  // multiprocessor. Each class dealt: two of each.
  const Work work{.blocks = 10, .warps_per_block = 8, .instructions = 5000, .light_blocks = {{{5, 2}}}};
  expect_mappings(device(), work, {13.5, 17, 21, 21});
}

TEST(Mappings, GiveIdleBlocksNoWork) {
  Work work = blocks(8);
  work.blocks = 100;
  work.light_blocks = {{{92, 0}}};
  expect_mappings(device(), work, {21, 21, 21, 21});
}

TEST(Mappings, WaitOutALastWaveThatIsNearlyEmpty) {
  Profile profile = device();
  profile.cache_latency_us = 2;
  // Two blocks fit at once, and a wave takes 5 loads, or 10 us. Nine blocks are 9/8 waves if cut, and 3/2 on
  // the busiest multiprocessor, which is two whole ones.
  expect_mappings(profile, {.blocks = 9, .warps_per_block = 8, .chain = 5}, {12.25, 16, 16, 21});
}

TEST(Mappings, HoldAsManyBlocksAsTheScarcestResourceAllows) {
  EXPECT_EQ(resident_blocks(device(), {.warps_per_block = 2}), 8);
  EXPECT_EQ(resident_blocks(device(), {.warps_per_block = 2, .registers = 256}), 4);  // 65,536 / 256 / 64.
  EXPECT_EQ(resident_blocks(device(), {.warps_per_block = 2, .shared_bytes = 300}), 3);
}

TEST(Mappings, ShareBusyWarpsEvenly) {
  const auto [more, fewer] = light_blocks(10, 8, 23);
  EXPECT_THAT((std::array{more.blocks, more.active_warps, fewer.blocks, fewer.active_warps}),
              testing::ElementsAre(3, 3, 7, 2));
  EXPECT_EQ(light_blocks(10, 8, 80)[0].blocks, 0);
}

TEST(Interval, OverlapsResourcesInPart) {
  Profile profile = device();
  profile.cache_bytes_per_us = 100;
  profile.cache_latency_us = 1;
  // 3 us of cache traffic, 4 of instructions and 5 of latency: 27 + 64 + 125 is 6 cubed.
  const Prediction time = predict(profile, {.bytes = 300, .instructions = 400, .chain = 5});
  EXPECT_NEAR(time.middle_us(), 7, 1e-9);
  EXPECT_EQ(time.limit, "latency");
}

TEST(Interval, ChargesMemoryOnlyPastTheCache) {
  Profile profile = device();
  profile.memory_bytes_per_us = 100;
  profile.memory_gathers_per_us = 10;
  EXPECT_NEAR(predict(profile, {.bytes = 1000}).middle_us(), 1, 1e-9);
  EXPECT_NEAR(predict(profile, {.bytes = 1250}).middle_us(), 1 + 5, 1e-9);  // The excess, twice.
  EXPECT_NEAR(predict(profile, {.bytes = 4000}).middle_us(), 1 + 40, 1e-9);
  // Three in four of the gathers miss.
  EXPECT_NEAR(predict(profile, {.gathers = 80, .gathered_bytes = 4000}).middle_us(), 1 + 6, 1e-9);
}

TEST(Interval, PaysABarrierEachRoundAndALaunchOnce) {
  Profile profile = device();
  profile.grid_barrier_us = 2;
  profile.host_wait_us = 9;
  Work work = blocks(4);
  work.rounds = 5;
  work.other_us = 100;
  EXPECT_NEAR(predict(profile, work).middle_us(), 100 + 5 * 11, 1e-9);
  work.open_ended = true;
  EXPECT_NEAR(predict(profile, work).middle_us(), 100 + 5 * 19, 1e-9);
  work.barrier = Barrier::grid;
  EXPECT_NEAR(predict(profile, work).middle_us(), 100 + 1 + 5 * 12, 1e-9);
}

TEST(Interval, WidensByTheRangeOfRoundsAndByDoubt) {
  Profile profile = device();
  profile.doubt = 2;
  Work work = blocks(4);
  work.rounds = 5, work.fewest_rounds = 2, work.most_rounds = 10;
  const Prediction time = predict(profile, work);
  EXPECT_NEAR(time.low_us, 22.0 / 2, 1e-9);
  EXPECT_NEAR(time.high_us, 110 * 2, 1e-9);
}

/// Gives each block, the heaviest first, to the multiprocessor with the least to do.
double simulated_warps(std::vector<int> warps) {
  std::ranges::sort(warps, std::greater());
  std::array<int, 4> loads{};
  for (const int each : warps) *std::ranges::min_element(loads) += each;
  return std::ranges::max(loads);
}

RC_GTEST_PROP(Mappings, EncloseASimulatedSchedule, ()) {
  const auto draw = [](int least, int most) {
    return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
  };
  Work work{.blocks = 1.0 * draw(1, 20), .warps_per_block = 8};
  std::vector<int> warps(static_cast<std::size_t>(work.blocks), 8);
  for (BlockClass& each : work.light_blocks) {
    const int count = draw(0, 20), active = draw(0, 7);
    each = {1.0 * count, 1.0 * active};
    work.blocks += count;
    warps.insert(warps.end(), count, active);
  }
  for (const int each : warps) work.instructions += 100 * each;
  const Prediction time = predict(device(), work);
  const double simulated_us = 1 + simulated_warps(warps);
  RC_ASSERT(std::ranges::is_sorted(time.mappings_us));
  RC_ASSERT(time.mappings_us[1] <= simulated_us + 1e-9);
  RC_ASSERT(simulated_us <= time.mappings_us[2] + 1e-9);
}

}  // namespace
}  // namespace warpfit
