#include "kernel/scalar/uniformity.hpp"

#include <random>

#include "kernel/scalar/frames.hpp"
#include "kernel/support.hpp"

namespace warpfit::testing {
namespace {

using scalar::Mark;
using enum scalar::Mark;

/// Of the last instruction of `body`.
Mark mark_of(const std::string& body, const std::optional<Dim3>& block = Dim3{128, 1, 1},
             int warp_size = 32) {
  const ptx::Program program =
      ptx::read_kernel(module_with("mov.u32 %r1, %ctaid.x; " + body + " membar.gl;"), "k.ptx", "k");
  const ptx::Flow flow(program);
  const auto end = std::ranges::find(program.code, "membar.gl", &ptx::Instruction::name);
  return scalar::mark(program, flow, {program, flow}, block, warp_size)
      .instructions[end - program.code.begin() - 1];
}

const std::string use = " mov.u32 %r9, %r2;";

TEST(Uniformity, FollowsArithmeticOnIndices) {
  EXPECT_EQ(mark_of("mul.lo.u32 %r2, %r1, %r1;"), uniform);
  EXPECT_EQ(mark_of("mad.lo.u32 %r2, %r0, %r1, %r1;"), affine);
  EXPECT_EQ(mark_of("mul.lo.u32 %r2, %r0, %r0;"), varying);
  EXPECT_EQ(mark_of("add.u32 %r3, %r0, %r1; sub.u32 %r2, %r3, %r0;" + use), uniform);
}

TEST(Uniformity, ALoadIsUniformIfItsAddressIsAndAnAtomicNever) {
  EXPECT_EQ(mark_of("ld.global.u32 %r2, [%rd0];"), uniform);
  EXPECT_EQ(mark_of("ld.global.u32 %r2, [%rd1];"), varying);
  EXPECT_EQ(mark_of("atom.global.add.u32 %r2, [%rd0], 1;" + use), varying);
}

TEST(Uniformity, TheWarpsNumberDependsOnTheBlockUnlessItIsBroadcast) {
  const std::string number = "shr.u32 %r2, %r0, 5;";
  EXPECT_EQ(mark_of(number + use, Dim3{64, 2, 1}), uniform);
  EXPECT_EQ(mark_of(number + use, Dim3{48, 2, 1}), varying);
  EXPECT_EQ(mark_of(number + use, Dim3{128, 1, 1}, 64), varying);
  EXPECT_EQ(mark_of(number + use, std::nullopt), varying);
  EXPECT_EQ(mark_of(number + "shfl.sync.idx.b32 %r2, %r2, 0, 31, -1;" + use, std::nullopt), uniform);
  EXPECT_EQ(mark_of("mov.u32 %r3, %ntid.x; mad.lo.u32 %r3, %r1, %r3, %r0; shr.u32 %r2, %r3, 5;" + use),
            uniform);
  EXPECT_EQ(mark_of("add.u32 %r3, %r1, %r0; shr.u32 %r2, %r3, 5;" + use), varying);
  EXPECT_EQ(mark_of("mov.u32 %r2, %tid.y;", Dim3{32, 4, 1}), uniform);
  EXPECT_EQ(mark_of("mov.u32 %r2, %tid.y;", Dim3{16, 4, 1}), varying);
}

TEST(Uniformity, AValueChosenByABranchIsUniformOnlyIfTheBranchIs) {
  const std::string choose = "mov.u32 %r2, %r1; @%p0 bra join; add.u32 %r2, %r1, 1;";
  EXPECT_EQ(mark_of("setp.lt.u32 %p0, %r1, 7;" + choose + "join:" + use), uniform);
  EXPECT_EQ(mark_of("setp.lt.u32 %p0, %r0, 64;" + choose + "join:" + use), uniform);
  EXPECT_EQ(mark_of("setp.lt.u32 %p0, %r0, 7;" + choose + "join:" + use), varying);
  EXPECT_EQ(mark_of("setp.lt.u32 %p0, %r0, 7;" + choose + "join: add.u32 %r9, %r1, 1;"), uniform);
}

TEST(Uniformity, ACounterIsUniformInALoopThatLanesLeaveOneByOneButNotAfterIt) {
  const std::string start = "mov.u32 %r2, %r1; again: add.u32 %r2, %r2, 1;";
  const std::string end = "setp.lt.u32 %p0, %r2, %r0; @%p0 bra again;";
  EXPECT_EQ(mark_of(start + "membar.gl;" + end), uniform);
  EXPECT_EQ(mark_of(start + end + use), varying);
}

TEST(Uniformity, AValueIsFollowedThroughACallWhoseResultStaysTheSame) {
  const std::string module = module_with(
      "mov.u32 %r1, %ntid.x; { .param .b32 in; .param .b32 out; st.param.b32 [in], %r1; call.uni (out), "
      "twice, (in);"
      "ld.param.b32 %r2, [out]; } st.global.u32 [%rd0], %r2;",
      ".func (.param .b32 y) twice(.param .b32 x) { .reg .b32 %t; ld.param.b32 %t, [x]; add.u32 %t, %t, %t;"
      "st.param.b32 [y], %t; ret; }");
  ptx::Program program = ptx::read_kernel(module, "k.ptx", "k");
  const ptx::Flow flow(program);
  const auto store =
      std::ranges::find(program.code, "st.global.u32", &ptx::Instruction::name) - program.code.begin();
  const auto mark = [&] {
    return scalar::mark(program, flow, {program, flow}, std::nullopt).instructions[store];
  };
  EXPECT_EQ(mark(), varying);
  scalar::promote_frames(program);
  EXPECT_EQ(mark(), uniform);
  ptx::GlobalMemory memory(kernel::bind(program, {kernel::Parameter()}, {{"p", "u32[1]"}}, {}, {}).regions);
  ptx::Interpreter(program, flow, {.block = {21, 1, 1}}, memory).run_grid();
  EXPECT_EQ(contents_of<std::uint32_t>(memory, "p")[0], 42);
}

/// Writes kernels of nested branches and bounded loops, over registers that are written again and again.
class Generator {
 public:
  Generator(unsigned seed, bool has_collectives) : random_(seed), has_collectives_(has_collectives) {}

  std::string kernel() {
    return module_with(
        "mov.u32 %r1, %ctaid.x; mov.u32 %r2, %tid.y; ld.global.u32 %r3, [%rd0]; mov.u32 %r4, %ntid.x;"
        "mad.lo.u32 %r5, %r1, %r4, %r0; shl.b32 %r6, %r3, 6;\n" +
        statements(0, 0, 14));
  }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }
  std::string any_of(std::initializer_list<const char*> words) {
    return words.begin()[below(static_cast<int>(words.size()))];
  }
  std::string target() { return "%r" + std::to_string(1 + below(7)); }
  std::string source() { return below(6) == 0 ? "%r0" : target(); }
  std::string operand() {
    return below(2) == 0 ? source()
                         : any_of({"1", "2", "3", "5", "31", "32", "64", "-32", "-1", "0x7ffffff0"});
  }
  std::string label() { return "L" + std::to_string(++labels_); }

  /// Replaces T with a target, S with a register and O with any operand.
  std::string fill(std::string_view form) {
    std::string text;
    for (const char c : form)
      text += c == 'T' ? target() : c == 'S' ? source() : c == 'O' ? operand() : std::string(1, c);
    return text + '\n';
  }

  std::string test() {
    return fill(any_of(
        {"setp.lt.u32 %p0, S, O;", "setp.gt.s32 %p0, S, O;", "and.b32 %r8, S, O; setp.eq.u32 %p0, %r8, 0;"}));
  }

  std::string simple() {
    if (has_collectives_ && below(14) == 0) {
      return fill(any_of({"shfl.sync.idx.b32 T, S, O, 31, -1;", "shfl.sync.down.b32 T, S, 1, 31, -1;",
                          "activemask.b32 T;", "setp.lt.u32 %p1, S, O; vote.sync.ballot.b32 T, %p1, -1;",
                          "bar.warp.sync -1;", "bar.sync 0;"}));
    }
    if (below(4) == 0) {
      return fill(any_of(
          {"mad.lo.u32 T, S, O, S;", "setp.lt.u32 %p1, S, O; selp.u32 T, S, O, %p1;",
           "setp.lt.u32 %p1, S, O; @!%p1 mov.u32 T, O;", "mov.u32 T, O;", "neg.s32 T, S;",
           "and.b32 %r8, S, 252; cvt.u64.u32 %rd2, %r8; add.u64 %rd2, %rd2, %rd0; ld.global.u32 T, [%rd2];",
           "st.global.u32 [%rd0], S;", "ld.global.u32 T, [%rd0];", "atom.global.add.u32 T, [%rd0], 1;",
           "mul.wide.s32 %rd3, S, O; shr.u64 %rd3, %rd3, 20; cvt.u32.u64 T, %rd3;",
           "cvt.s64.s32 %rd3, S; shl.b64 %rd3, %rd3, 33; mov.b64 {%r8, T}, %rd3;"}));
    }
    const std::string name = any_of({"add.u32", "add.s32", "sub.u32", "mul.lo.u32", "mul.hi.u32", "and.b32",
                                     "or.b32", "xor.b32", "shl.b32", "shr.u32", "shr.s32", "min.u32"});
    return name + fill(" T, S, O;");
  }

  std::string branch(int depth, int loops) {
    const std::string other = label();
    const std::string end = label();
    std::string text = test() + "@%p0 bra " + other + ";\n";
    exits_.push_back(end);
    text += statements(depth + 1, loops, 3) + "bra " + end + ";\n" + other + ":\n";
    text += statements(depth + 1, loops, below(3));
    exits_.pop_back();
    return text + end + ":\n";
  }

  /// The counter bounds it, whichever of its labels a jump takes.
  std::string loop(int depth, int loops) {
    const std::string counter = "%r" + std::to_string(10 + loops);
    const std::string head = label();
    const std::string end = label();
    std::string text = "mov.u32 " + counter + ", 0;\n" + head + ": add.u32 " + counter + ", " + counter +
                       ", 1; setp.gt.u32 %p0, " + counter + ", 4; @%p0 bra " + end + ";\n";
    text += "add.u32 " + target() + ", " + counter + fill(", O;");
    exits_.insert(exits_.end(), {head, end});
    text += statements(depth + 1, loops + 1, 4);
    exits_.resize(exits_.size() - 2);
    return text + test() + "@%p0 bra " + head + ";\n" + end + ":\n";
  }

  std::string jump() {
    const std::string guard = test() + "@%p0 ";
    return guard + (below(8) == 0 ? "ret" : "bra " + exits_[below(static_cast<int>(exits_.size()))]) + ";\n";
  }

  std::string statements(int depth, int loops, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) {
      const int kind = below(depth < 3 ? 10 : 8);
      text += kind == 9                ? loop(depth, loops)
              : kind == 8              ? branch(depth, loops)
              : kind == 7 && depth > 0 ? jump()
                                       : simple();
    }
    return text;
  }

  std::mt19937 random_;
  bool has_collectives_;
  int labels_ = 0;
  std::vector<std::string> exits_;  ///< Where a break or a continue may go.
};

/// Holds every step to its mark.
struct Referee : ptx::Observer {
  static bool holds(Mark mark, ptx::Mask mask, const std::uint64_t* row) {
    const int first = std::countr_zero(mask);
    const int last = std::bit_width(mask) - 1;
    bool holds = true;
    ptx::for_each_lane(mask, [&](int lane) {
      const std::uint64_t off_line =
          (row[lane] - row[first]) * (last - first) - (row[last] - row[first]) * (lane - first);
      holds &= mark == uniform ? row[lane] == row[first] : static_cast<std::uint32_t>(off_line) == 0;
    });
    return holds;
  }

  void observe(const ptx::Step& step) override {
    const Mark mark = marks.instructions[step.pc];
    seen[static_cast<int>(mark)] += std::popcount(step.mask) > 2 ? 1 : 0;
    if (mark == varying || step.mask == 0) return;
    bool is_right = step.mask == step.active && (mark != uniform || scalar::is_uniform(step));
    for (std::size_t i = 0; i < step.instruction->sources.size(); ++i)
      is_right &= holds(mark, step.mask, step.sources[i]);
    for (std::size_t i = 0; i < step.instruction->results.size(); ++i)
      is_right &= holds(mark, step.mask, step.results[i]);
    if (!is_right && wrong_line == 0) wrong_line = step.instruction->ptx_line;
  }

  scalar::Marks marks;
  std::array<std::int64_t, 3> seen{};
  int wrong_line = 0;
};

TEST(Uniformity, TheInterpreterNeverContradictsItOnGeneratedKernels) {
  constexpr std::array<Dim3, 6> blocks{
      {{64, 1, 1}, {32, 2, 1}, {16, 4, 1}, {48, 2, 1}, {33, 1, 1}, {128, 1, 1}}};
  Referee referee;
  const unsigned first = 2000 * GTEST_FLAG_GET(random_seed);  // --gtest_random_seed gives other kernels.
  for (unsigned seed = first; seed < first + 2000; ++seed) {
    const int warp_size = seed % 5 == 0 ? 16 : seed % 5 == 1 ? 64 : 32;
    const std::string text = Generator(seed, seed % 5 > 2).kernel();
    const ptx::Program program = ptx::read_kernel(text, "k.ptx", "k");
    const ptx::Flow flow(program);
    const Dim3 block = blocks[seed % blocks.size()];
    referee.marks = scalar::mark(program, flow, {program, flow},
                                 seed % 7 == 0 ? std::nullopt : std::optional(block), warp_size);
    ptx::GlobalMemory memory(
        kernel::bind(program, {kernel::Parameter()}, {{"p", "u32[128]"}}, {}, {}).regions);
    ptx::Interpreter(program, flow, {{3, 1, 1}, block}, memory,
                     {.warp_size = warp_size, .observer = &referee})
        .run_grid();
    ASSERT_EQ(referee.wrong_line, 0) << "seed " << seed << '\n' << text;
  }
  EXPECT_THAT(referee.seen, ::testing::Each(::testing::Gt(10'000)));  // It is not sound by proving nothing.
}

}  // namespace
}  // namespace warpfit::testing
