// Kernels whose cycles can be worked out on paper. Arithmetic takes 4 cycles, and the last instruction is the
// exit, which takes one.
#include "kernel/scalar/multiprocessor.hpp"

#include "kernel/scalar/energy.hpp"
#include "kernel/scalar/split.hpp"
#include "kernel/support.hpp"

namespace warpfit::testing {
namespace {

using scalar::Cycle;
using scalar::Machine;
using scalar::Stall;
using enum ScalarUnit;
using enum WarpScheduler;

std::string times(int count, const std::string& code) {
  std::string text;
  for (int i = 0; i < count; ++i) text += code;
  return text;
}

scalar::Counters simulate(const std::string& body, int threads, const Machine& machine = {{none}},
                          int blocks = 1) {
  const ptx::Program program =
      ptx::read_kernel(module_with("mov.u32 %r1, %ctaid.x; " + body, ".shared .b32 s[1024];"), "k.ptx", "k");
  const ptx::Flow flow(program);
  const ptx::Launch launch{{blocks, 1, 1}, {threads, 1, 1}};
  const int warp_size = machine.architecture.warp_size;
  const scalar::Code code = scalar::lower(program, flow);
  const auto regions = kernel::bind(program, {kernel::Parameter()}, {{"p", "u64[65536]:0"}}, {}, {}).regions;
  return scalar::simulate(
      machine, code,
      scalar::Split(program, flow, launch.block, warp_size).scalar_instructions(machine.architecture.unit),
      scalar::record(program, flow, code, launch, regions, {warp_size, blocks, blocks}));
}

/// What one more copy of `step` costs, after `start` and many others.
double cycles_each(const std::string& step, int threads, const Machine& machine = {{none}},
                   const std::string& start = "") {
  const auto cycles = [&](int count) {
    return simulate(start + times(count, step), threads, machine).cycles;
  };
  return static_cast<double>(cycles(600) - cycles(200)) / 400;
}

const std::string vector_add = "add.u32 %r0, %r0, 3;";
const std::string scalar_add = "add.u32 %r1, %r1, %r1;";

TEST(Multiprocessor, OneWarpWaitsForEachResult) {
  // The thread's index is ready at 18. The address and the first addition issue at 18 and 19, in some order,
  // and the address must come first, since the addition overwrites its source. Then 9 more, and the exit.
  const scalar::Counters counters = simulate(times(10, vector_add), 32);
  EXPECT_EQ(counters.cycles, 19 + 9 * 4 + 2);
  EXPECT_EQ(counters.stalled[static_cast<int>(Stall::arithmetic)], 17 + 9 * 3);
}

TEST(Multiprocessor, FourWarpsAtEachSchedulerHideTheLatencyAndMoreAddTime) {
  for (const WarpScheduler scheduler : {round_robin, greedy_then_oldest, scalar_aware}) {
    EXPECT_EQ(cycles_each(vector_add, 512, {{none, scheduler}}), 4);
    EXPECT_EQ(cycles_each(vector_add, 1024, {{none, scheduler}}), 8);
  }
}

TEST(Multiprocessor, APipelineTakesAWarpInAsManyPassesAsItsWidthNeeds) {
  const std::string logic = "xor.b32 %r0, %r0, 1;";  // 16 lanes wide. A scheduler has 256 threads.
  const Machine fair{{none, round_robin}};
  EXPECT_EQ(cycles_each(logic, 1024, fair), 16);
  EXPECT_EQ(cycles_each(vector_add, 1024, {{none, round_robin, false, 16}}), 16);
  EXPECT_EQ(cycles_each(vector_add, 1024, {{none, round_robin, false, 64}}), 8);
}

TEST(Multiprocessor, SubWarpsSkipIdleLanesInTimeAndEnergy) {
  const std::string eight_lanes = "and.b32 %r2, %r0, 24; setp.ne.u32 %p0, %r2, 0; @%p0 ret;";
  const std::string logic = "xor.b32 %r0, %r0, 1;";
  const Machine whole{{none, round_robin}};
  const Machine parts{{none, round_robin, false, 32, true}};
  EXPECT_EQ(cycles_each(logic, 1024, whole, eight_lanes), 16);
  EXPECT_EQ(cycles_each(logic, 1024, parts, eight_lanes), 8);
  const auto register_pj = [&](const Machine& machine, int count) {
    return scalar::energy_uj(simulate(eight_lanes + times(count, logic), 32, machine), 1e6)[2].value;
  };
  EXPECT_DOUBLE_EQ(register_pj(whole, 2) - register_pj(whole, 1), 2 * 32);
  EXPECT_DOUBLE_EQ(register_pj(parts, 2) - register_pj(parts, 1), 2 * 8);
}

TEST(Multiprocessor, ScalarWorkIsFreeOnlyWithDualDispatch) {
  const std::string pair = vector_add + scalar_add;
  EXPECT_EQ(cycles_each(pair, 1024, {{full, round_robin}}), 16);
  EXPECT_NEAR(cycles_each(pair, 1024, {{full, scalar_aware, true}}), 8, 0.5);
  EXPECT_EQ(cycles_each(pair, 1024, {{none, round_robin, true}}), 16);
}

TEST(Multiprocessor, OnlyTheFullUnitTakesFloatsAndWhatFollowsFromALoad) {
  const auto scalar_operations = [](ScalarUnit unit) {
    return simulate(scalar_add + "cvt.rn.f32.u32 %f0, %r1; ld.global.u32 %r2, [%rd0]; add.u32 %r2, %r2, 1;",
                    32, {{unit}})
        .issued[static_cast<int>(scalar::Pipe::scalar)];
  };
  EXPECT_EQ(scalar_operations(none), 0);
  EXPECT_EQ(scalar_operations(integer), 1);
  EXPECT_EQ(scalar_operations(full), 5);  // With the exit.
}

TEST(Multiprocessor, AValueTakesFourMoreCyclesEachTimeItChangesSides) {
  const std::string there_and_back = "add.u32 %r2, %r0, %r1; sub.u32 %r1, %r2, %r0; add.u32 %r1, %r1, 1;";
  EXPECT_EQ(cycles_each(there_and_back, 32), 12);
  EXPECT_EQ(cycles_each(there_and_back, 32, {{full}}), 12 + 2 * 4);
}

TEST(Multiprocessor, ADependentLoadTakesTheLatencyOfTheLevelThatHasIt) {
  const auto chase = [](int stride) {
    return "ld.global.u64 %rd2, [%rd0]; add.u64 %rd0, %rd0, %rd2; add.u64 %rd0, %rd0, " +
           std::to_string(stride) + ';';
  };
  Machine machine{{none}, {.l1_latency = 30, .l2_latency = 200, .dram_latency = 500}};
  EXPECT_EQ(cycles_each(chase(0), 32, machine), 30 + 8);
  EXPECT_EQ(cycles_each(chase(128), 32, machine), 200 + 8);
  machine.memory.loads_to_dram = 1;
  EXPECT_EQ(cycles_each(chase(128), 32, machine), 500 + 8);
}

TEST(Multiprocessor, AStreamRunsAtTheRateOfTheSlowestLevel) {
  const std::string stream = "ld.global.u32 %r2, [%rd1]; add.u64 %rd1, %rd1, 128;";  // Four sectors.
  Machine machine{{none}, {.per_l2_sector = 10, .per_dram_sector = 25}};
  EXPECT_EQ(cycles_each(stream, 32, machine), 40);
  machine.memory.loads_to_dram = 1;
  EXPECT_EQ(cycles_each(stream, 32, machine), 100);
}

TEST(Multiprocessor, LanesThatShareABankTakeTurns) {
  const std::string one_bank = "mov.u32 %r3, s; mad.lo.u32 %r3, %r0, 128, %r3;";
  EXPECT_EQ(cycles_each("st.shared.u32 [%r3], %r0;", 32, {{none}}, one_bank), 32);
}

TEST(Multiprocessor, ABarrierHoldsAWarpUntilTheLastArrives) {
  // The warps are slow in turn: together they would take 400 cycles, and with the barrier 800.
  const auto cycles = [](const std::string& between) {
    const std::string work = times(100, vector_add);
    return simulate(
               "setp.lt.u32 %p0, %r0, 32; @%p0 bra a;" + work + "a:" + between + "@!%p0 bra b;" + work + "b:",
               64)
        .cycles;
  };
  EXPECT_NEAR(cycles("bar.sync 0;") - cycles("membar.gl;"), 400, 30);
}

TEST(Multiprocessor, BlocksWaitForAPlace) {
  const std::string work = times(100, vector_add);
  const Cycle one = simulate(work, 32).cycles;
  EXPECT_EQ(simulate(work, 32, {.architecture = {none}, .resident_blocks = 4}, 4).cycles, one);
  EXPECT_EQ(simulate(work, 32, {.architecture = {none}, .resident_blocks = 2}, 4).cycles, 2 * one);
}

}  // namespace
}  // namespace warpfit::testing
