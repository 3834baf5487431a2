#include <bit>
#include <map>

#include "kernel/support.hpp"

namespace warpfit::testing {
namespace {

const std::string keep = " st.global.u32 [%rd1], %r1;";

template <class Expected>
void expect_words(const std::string& body, int threads, const Expected& expected,
                  const ptx::RunOptions& options = {}) {
  const std::vector<std::uint32_t> words = run_ptx(module_with(body + keep), threads, options);
  for (int t = 0; t < threads; ++t)
    ASSERT_EQ(words[t], static_cast<std::uint32_t>(expected(t))) << "thread " << t << " of " << body;
}

struct Counter : ptx::Observer {
  void observe(const ptx::Step& step) override {
    ++steps[step.instruction->name];
    weights[step.instruction->name] += step.weight;
  }

  std::map<std::string, int> steps;
  std::map<std::string, double> weights;
};

TEST(Interpreter, ComputesWhatThePtxManualSays) {
  const std::vector<std::pair<std::string, std::uint32_t>> cases{
      {"mul.hi.s32 %r1, -2, 3;", 0xffffffff},
      {"mul.hi.u32 %r1, 0x80000000, 6;", 3},
      {"mul.hi.u64 %rd2, -1, 5; cvt.u32.u64 %r1, %rd2;", 4},
      {"mul.wide.s32 %rd2, -2, 3; shr.u64 %rd2, %rd2, 32; cvt.u32.u64 %r1, %rd2;", 0xffffffff},
      {"div.s32 %r1, -7, 2;", -3},
      {"rem.s32 %r1, -7, 2;", -1},
      {"div.s32 %r1, 0x80000000, -1;", 0x80000000},
      {"shr.s32 %r1, -8, 99;", -1},
      {"shl.b32 %r1, 1, 32;", 0},
      {"min.s32 %r1, -1, 1;", -1},
      {"min.u32 %r1, -1, 1;", 1},
      {"bfe.s32 %r1, 0xf0, 4, 4;", -1},
      {"bfi.b32 %r1, 5, 0xffff, 4, 4;", 0xff5f},
      {"bfind.shiftamt.u32 %r1, 0x100;", 23},
      {"clz.b32 %r1, 0;", 32},
      {"brev.b32 %r1, 3;", 0xc0000000},
      {"prmt.b32 %r1, 0x44332211, 0x88776655, 0xf740;", 0xff885511},
      {"lop3.b32 %r1, 0xf0, 0xcc, 0xaa, 0x96;", 0x96},
      {"shf.l.wrap.b32 %r1, 0x80000000, 1, 33;", 3},
      {"dp4a.s32.u32 %r1, 0xff02, 0x0304, 10;", 15},
      {"add.sat.s32 %r1, 0x7fffffff, 9;", 0x7fffffff},
      {"add.cc.u32 %r2, -1, 1; addc.u32 %r1, 5, 0;", 6},
      {"sub.cc.u32 %r2, 0, 1; subc.u32 %r1, 5, 0;", 4},
      {"cvt.s32.s8 %r1, 0x80;", -128},
      {"cvt.rni.s32.f32 %r1, 2.5;", 2},
      {"cvt.rmi.s32.f32 %r1, -2.5;", -3},
      {"cvt.rzi.u32.f32 %r1, -2.5;", 0},
      {"cvt.rzi.s32.f64 %r1, 1e30;", 0x7fffffff},
      {"cvt.rz.f32.u32 %r1, 0xffffffff;", 0x4f7fffff},
      {"add.rp.f32 %r1, 1.0, 1e-20;", 0x3f800001},
      {"fma.rn.f32 %r1, 0f3F800001, 0f3F800001, 0fBF800002;", std::bit_cast<std::uint32_t>(0x1p-46F)},
      {"mul.ftz.f32 %r1, 0f00000001, 2.0;", 0},
      {"max.f32 %r1, 0f7FC00000, 1.0;", 0x3f800000},
      {"setp.ltu.f32 %p1, 0f7FC00000, 1.0; setp.lt.or.f32 %p2|%p3, 0f7FC00000, 1.0, !%p1; selp.b32 %r1, 7, "
       "8, %p2;",
       8},
      {"cvt.rn.f16.f32 %h1, 65520.0; cvt.rz.f16.f32 %h2, 65520.0; mov.b32 %r1, {%h1, %h2};", 0x7bff7c00},
      {"cvt.rn.f16.f32 %h1, 6e-8; cvt.rn.bf16.f32 %h2, 1.0; mov.b32 %r1, {%h1, %h2};", 0x3f800001},
      {"fma.rn.f16x2 %r1, 0x40003c00, 0x42004200, 0x3c003c00;", 0x47004400},
      {"sqrt.rn.f64 %d1, 2.0; mov.b64 {%r2, %r1}, %d1;", 0x3ff6a09e}};
  for (const auto& [body, expected] : cases)
    EXPECT_EQ(run_ptx(module_with(body + keep), 1)[0], expected) << body;
}

const std::string triangle =
    "mov.u32 %r1, 0; mov.u32 %r2, 0; L: add.u32 %r1, %r1, %r2; add.u32 %r2, %r2, 1; setp.le.u32 %p1, %r2, "
    "%r0; @%p1 bra L;";

TEST(Interpreter, LanesLeaveALoopAtTheirOwnTimesAndMeetAfterIt) {
  for (const int lanes : {16, 32, 64}) {
    Counter counter;
    expect_words(triangle, 100, [](int t) { return t * (t + 1) / 2; },
                 {.warp_size = lanes, .observer = &counter});
    EXPECT_EQ(counter.steps["st.global.u32"], (100 + lanes - 1) / lanes);
  }
}

TEST(Interpreter, LanesMeetEvenWhereTheJoinComesFirstInTheText) {
  expect_words("setp.lt.u32 %p1, %r0, 5; @%p1 bra B; J: activemask.b32 %r1; bra E; B: bra J; E:", 32,
               [](int) { return -1; });
}

TEST(Interpreter, ABarrierWaitsForEveryLaneThatHasNotExited) {
  const std::string body =
      ".shared .b32 s[96]; setp.ge.u32 %p1, %r0, 70; @%p1 exit; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2;"
      "st.shared.u32 [%r3], %r0; setp.lt.u32 %p2, %r0, 9; bar.red.popc.u32 %r4, 0, %p2;"
      "mad.lo.s32 %r3, %r0, -4, %r2; ld.shared.u32 %r1, [%r3+276]; add.u32 %r1, %r1, %r4;";
  expect_words(body, 96, [](int t) { return t < 70 ? 69 - t + 9 : 0; });
}

TEST(Interpreter, AWarpMaySpinUntilALaterOneSetsAFlag) {
  expect_words(
      ".shared .b32 s; setp.eq.u32 %p1, %r0, 63; @%p1 st.volatile.shared.u32 [s], 5;"
      "L: ld.volatile.shared.u32 %r1, [s]; setp.eq.u32 %p2, %r1, 0; @%p2 bra L;",
      64, [](int) { return 5; });
}

TEST(Interpreter, ShufflesAndVotes) {
  expect_words("shfl.sync.down.b32 %r1|%p1, %r0, 3, 0x181f, -1;", 32,
               [](int t) { return t % 8 < 5 ? t + 3 : t; });
  expect_words("shfl.sync.up.b32 %r1, %r0, 2, 0, -1;", 32, [](int t) { return t >= 2 ? t - 2 : t; });
  expect_words("shfl.sync.bfly.b32 %r1, %r0, 9, 31, -1;", 64, [](int t) { return t ^ 9; });
  expect_words("shfl.sync.idx.b32 %r1, %r0, 1, 0x101f, -1;", 32, [](int t) { return t / 16 * 16 + 1; });
  expect_words("setp.lt.u32 %p1, %r0, 3; vote.sync.ballot.b32 %r1, !%p1, -1;", 8, [](int) { return 0xf8; });
  expect_words("and.b32 %r2, %r0, 1; match.any.sync.b32 %r1, %r2, -1;", 4, [](int t) { return 5 << t % 2; });
  expect_words("redux.sync.add.u32 %r1, %r0, -1;", 32, [](int) { return 496; });
  EXPECT_THAT(error_of([] { run_ptx(module_with("activemask.b32 %r1;"), 64, {.warp_size = 64}); }),
              HasSubstr("needs a warp of 32"));
}

TEST(Interpreter, AtomicsAndGenericAddresses) {
  expect_words(".shared .b32 s; cvta.shared.u64 %rd2, s; atom.add.u32 %r1, [%rd2], 2;", 40,
               [](int t) { return 2 * t; });
  expect_words(
      ".local .align 8 .b8 l[8]; mov.u64 %rd2, l; cvta.local.u64 %rd2, %rd2; st.v2.u32 [%rd2], {7, %r0};"
      "ld.local.u32 %r1, [l+4];",
      40, [](int t) { return t; });
}

TEST(Interpreter, CallsMayRecurAndReadVariables) {
  const std::string factorial =
      ".const .s8 one[2] = {-1, 1}; .func (.param .b32 r) f(.param .b32 a) { .reg .b32 %r<4>; .reg .pred %p;"
      "ld.param.b32 %r1, [a]; ld.const.s8 %r2, [one+1]; setp.eq.u32 %p, %r1, 0; @%p bra E; sub.u32 %r3, %r1, "
      "1;"
      "{ .param .b32 x; .param .b32 y; st.param.b32 [x+0], %r3; call.uni (y), f, (x); ld.param.b32 %r2, "
      "[y+0]; }"
      "mul.lo.u32 %r2, %r2, %r1; E: st.param.b32 [r], %r2; ret; }";
  const std::string body =
      "{ .param .b32 x; .param .b32 y; st.param.b32 [x], %r0; call (y), f, (x); ld.param.b32 %r1, [y]; }";
  EXPECT_THAT(run_ptx(module_with(body + keep, factorial), 6), ::testing::ElementsAre(1, 1, 2, 6, 24, 120));
  EXPECT_THAT(error_of([&] { run_ptx(module_with(body, factorial), 64); }), HasSubstr("at this depth"));
}

TEST(Interpreter, SampledLoopsWeighTheirTripsAndEndWhereTheyShould) {
  const std::string nest =
      "mov.u32 %r1, %r0; mov.u32 %r2, 0; A: mov.u32 %r3, 5000; B: add.u32 %r1, %r1, 3; sub.s32 %r3, %r3, 1; "
      "setp.ne.s32 %p1, %r3, 0;"
      "@%p1 bra B; add.s32 %r2, %r2, 2; setp.lt.s32 %p2, %r2, 2000; @%p2 bra A;";
  Counter counter;
  expect_words(nest, 32, [](int t) { return t + 15'000'000; },
               {.loops = ptx::Loops::sampled, .observer = &counter});
  EXPECT_DOUBLE_EQ(counter.weights["sub.s32"], 5e6);
  EXPECT_LT(counter.steps["sub.s32"], 200);
  expect_words(nest, 32, [](int t) { return t + 15'000'000; },
               {.loops = ptx::Loops::cut, .most_instructions = 1000});
}

TEST(Interpreter, FaultsHaveTheirLine) {
  const auto fault = [](const std::string& body) {
    return error_of([&] { run_ptx(module_with("\n" + body), 4, {.most_instructions = 1000}); });
  };
  EXPECT_EQ(fault("st.global.u32 [%rd1+4], 1;"),
            "k.ptx:3: thread (3, 0, 0) of block (0, 0, 0) writes byte 16 of out, which has 16");
  EXPECT_THAT(fault("ld.global.u32 %r1, [%rd1+-4];"), HasSubstr("reads byte -4 of out"));
  EXPECT_THAT(fault("ld.global.u32 %r1, [%rd1+2];"), HasSubstr("not a multiple of 4"));
  EXPECT_THAT(fault("ld.shared.u32 %r1, [%r0];"), HasSubstr("of shared memory, which has 0"));
  EXPECT_THAT(fault("L: bra L;"), HasSubstr("k.ptx:3: still running after 1000"));
  EXPECT_THAT(fault("bar.sync 1, 64;"), HasSubstr("k.ptx:3: the block waits"));
  EXPECT_EQ(fault("tex.1d.v4.f32.s32 {%f1,%f2,%f3,%f4}, [t, {%r0}];"),
            "k.ptx:3: the instruction tex.1d.v4.f32.s32 is not supported");
  EXPECT_THAT(fault("mov.u32 %r1, %clock;"), HasSubstr("%clock is not supported"));
  EXPECT_EQ(fault("bra E; wmma.load.a %r1; E:"), "no error");
}

}  // namespace
}  // namespace warpfit::testing
