#include <random>

#include "kernel/ptx/tokens.hpp"
#include "kernel/support.hpp"

namespace warpfit::testing {
namespace {

const std::string varied =
    module_with(
        R"(
  .shared .align 16 .b8 s[256]; .local .b32 l[4];
  .loc 1 7 1
  mov.u32 %r1, 0; mov.u32 %r2, s; and.b32 %r5, %r0, 1;
A: mov.u32 %r3, 0;
B: setp.eq.and.u32 %p1|%p3, %r3, %r0, !%p2; @%p1 bra C;
  .loc 2 400 3, function_name $L__info_string0, inlined_at 1 7 1
  fma.rm.f32 %f1, %f1, 0f3F800000, -1.5e-3; cvt.rzi.s32.f32 %r4, %f1;
C: add.s32 %r3, %r3, 1; setp.lt.s32 %p2, %r3, 40; @%p2 bra B;
  add.s32 %r1, %r1, 1; setp.lt.s32 %p2, %r1, 9; @%p2 bra A;
  T: .branchtargets D, E; brx.idx %r5, T;
D: st.shared.v2.u32 [%r2+8], {%r1, %r3}; cp.async.ca.shared.global [%r2], [%rd0], 4, 4;
E: bar.sync 0; shfl.sync.bfly.b32 %r4|%p1, %r1, 1, 31, -1; atom.global.cas.b32 %r4, [%rd1], 0, %r1;
  { .param .b32 x; st.param.b32 [x], %r0; call.uni f, (x); } ld.global.u64 %rd2, [g]; mov.b64 {%r6, %r7}, %rd2;
  add.cc.u32 %r6, %r6, %r7; bfi.b32 %r6, %r6, %r7, 3, 4; div.s32 %r6, %r6, %r7;)",
        ".global .u32 h[2] = {1, 2}; .global .u64 g = generic(h)+4; .func f(.param .b32 a) { ret; }") +
    "\n.file 1 \"mine.cu\"\n.file 2 \"/opt/cuda/include/math.h\"\n.section .debug_str { $L__info_string0: "
    ".b8 0 }";

TEST(Reader, CodeFromTheToolkitHasItsCallersLine) {
  const ptx::Program program = ptx::read_kernel(varied, "k.ptx", "k");
  EXPECT_EQ(program.where(*std::ranges::find(program.code, "fma.rm.f32", &ptx::Instruction::name)),
            "mine.cu:7");
  EXPECT_EQ(program.shared_bytes, 256);
  EXPECT_EQ(run_ptx(varied, 2), std::vector<std::uint32_t>(2, 9));
}

TEST(Reader, LoopsNestAndBranchesJoin) {
  const ptx::Flow flow(ptx::read_kernel(varied, "k.ptx", "k"));
  ASSERT_EQ(flow.loops.size(), 2);
  const ptx::Loop& inner = flow.loops[1];
  EXPECT_EQ(inner.parent, 0);
  EXPECT_EQ(inner.last - inner.header, 2);
  EXPECT_EQ(flow.loops[0].last - flow.loops[0].header, 4);
  EXPECT_EQ(flow.blocks[inner.header].post_dominator, inner.last);
  EXPECT_TRUE(flow.reducible);
}

TEST(Reader, AJumpIntoALoopStillRuns) {
  const std::string module = module_with(
      "mov.u32 %r1, 0; setp.eq.u32 %p1, %r0, 1; @%p1 bra B; A: add.u32 %r1, %r1, 10; B: add.u32 %r1, %r1, 1;"
      "setp.lt.u32 %p2, %r1, 30; @%p2 bra A; st.global.u32 [%rd1], %r1;");
  EXPECT_FALSE(ptx::Flow(ptx::read_kernel(module, "k.ptx", "k")).reducible);
  EXPECT_THAT(run_ptx(module, 2), ::testing::ElementsAre(33, 34));
}

TEST(Reader, ErrorsHaveTheirLine) {
  const auto error = [](const std::string& text) { return error_of([&] { run_ptx(text, 1); }); };
  EXPECT_THAT(error("int main() {}"), HasSubstr("k.ptx:1: this is not PTX"));
  EXPECT_THAT(error(module_with("\n\nbra nowhere;")), HasSubstr("k.ptx:4: the branch goes to a label"));
  EXPECT_THAT(error(module_with("\nadd.u32 %r1 %r2;")), HasSubstr("k.ptx:3: expected ','"));
  EXPECT_THAT(error(varied.substr(0, 500)), HasSubstr("ends too soon"));
}

TEST(Reader, DamagedPtxRunsOrGetsAnError) {
  const std::vector<ptx::Token> tokens = ptx::tokenize(varied);
  std::mt19937 random(1);
  const char* asked = std::getenv("WARPFIT_FUZZ_TRIALS");
  const int trials = asked == nullptr ? 3000 : std::stoi(asked);
  int ran = 0;
  for (int trial = 0; trial < trials; ++trial) {
    std::string text = varied;
    for (int edits = 1 + trial % 3; edits > 0; --edits) {
      const std::string_view old = tokens[random() % (tokens.size() - 1)].text;
      const std::size_t at = std::min<std::size_t>(old.data() - varied.data(), text.size() - 1);
      switch (random() % 4) {
        case 0:
          text.erase(at, old.size());
          break;
        case 1:
          text[random() % text.size()] = static_cast<char>(random());
          break;
        case 2:
          text.replace(at, old.size(), std::to_string(random() >> random() % 32));
          break;
        default:
          text.replace(at, old.size(), tokens[random() % tokens.size()].text);
      }
    }
    const ptx::RunOptions options{.loops = static_cast<ptx::Loops>(trial % 3), .most_instructions = 20'000};
    ran += error_of([&] { run_ptx(text, 3, options); }) == "no error" ? 1 : 0;
  }
  EXPECT_GT(ran, trials / 50);
  EXPECT_LT(ran, trials / 2);
}

}  // namespace
}  // namespace warpfit::testing
