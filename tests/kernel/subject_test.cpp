#include <cmath>

#include "kernel/support.hpp"

namespace warpfit::testing {
namespace {

TEST(Expression, FollowsC) {
  const kernel::Names names{{"n", {100}}, {"block.x", {32}}};
  const auto value = [&](const char* text) { return kernel::evaluate(text, names).value; };
  EXPECT_EQ(value("(n + block.x - 1) / block.x"), 4);
  EXPECT_EQ(value("ceil(n / (block.x - 2)) * sizeof(double)"), 32);
  EXPECT_EQ(value("min(n % 7, 0x10) - -1.5e1f"), 17);
  EXPECT_THAT(error_of([&] { value("m + 1"); }), HasSubstr("m is not known; the names are block.x, n"));
  EXPECT_THAT(error_of([&] { value("n / 0"); }), HasSubstr("division by zero"));
}

TEST(Subject, TakesATemplateOutOfAFileWithHostCodeAndHeaders) {
  SKIP_WITHOUT_NVCC();
  const SourceFile file(R"(
#ifdef ABSENT
#include "tile.h"
#endif
#include "tile.h"
#include "tile.h"
struct Scale { int count; float* factors; };
__constant__ float bias[2];
template <class T> __global__ void __launch_bounds__(TILE) wave(const T* __restrict__ in /* , */, T* out, Scale scale) {
  int i = blockIdx.x * TILE + threadIdx.x;
  if (i < scale.count) out[i] = sinf(in[i]) * expf(in[i]) * scale.factors[i] + pow(in[i], 2.5) + bias[1];
}
int main() { cudaThreadSynchronize(); }
)");
  file.folder.write("tile.h", "#pragma once\n#define TILE 64 // threads\nstruct Once {};\n");
  KernelLaunch launch{.file = file.path,
                      .kernel = "wave<float>",
                      .size = {100, 1, 1},
                      .block = {32, 1, 1},
                      .macros = {"TILE"}};
  launch.arguments = {{"n", "100"},
                      {"in", "f32[n]"},
                      {"out", "f32[n]:0"},
                      {"scale", "{i32:n, f32[n]:index}"},
                      {"bias", "f32[2]:3"}};
  const ptx::GlobalMemory memory = interpret(launch);
  const std::vector<float> in = contents_of<float>(memory, "in");
  const std::vector<float> out = contents_of<float>(memory, "out");
  for (int i = 0; i < 100; ++i)
    EXPECT_NEAR(out[i], std::sin(in[i]) * std::exp(in[i]) * i + std::pow(in[i], 2.5) + 3, 1e-3);
  launch.arguments[1].value = "f32[99]";
  EXPECT_THAT(error_of([&] { interpret(launch); }),
              HasSubstr("k.cu:11: thread (3, 0, 0) of block (3, 0, 0) reads byte 396 of in"));
}

TEST(Subject, SaysWhatToAdd) {
  SKIP_WITHOUT_NVCC();
  const SourceFile file(
      "__global__ void a(int n, const double* x, unsigned char* y) {}\n__global__ void b() {}");
  KernelLaunch launch{.file = file.path};
  EXPECT_THAT(error_of([&] { interpret(launch); }), HasSubstr("--kernel 'a'\n  --kernel 'b'"));
  launch.kernel = "a";
  EXPECT_THAT(error_of([&] { interpret(launch); }),
              HasSubstr("add --arg 'n=VALUE' --arg 'x=f64[COUNT]' --arg 'y=u8[COUNT]'"));
}

TEST(Subject, FindsTheMacrosThatDeviceCodeTakesForItsBlock) {
  const SourceFile file(R"(
#define TILE 16
#define PADDED (TILE + 1)
#define HOST_BLOCK 16
#define RADIUS 16
__global__ void k(float* a) { __shared__ float t[PADDED][RADIUS]; })");
  const kernel::Subject subject({.file = file.path, .block = {16, 16, 1}});
  EXPECT_EQ(subject.macros_for({8, 8, 1}), (kernel::MacroValues{{"TILE", 8}}));
  EXPECT_FALSE(subject.macros_for({32, 8, 1}));
}

}  // namespace
}  // namespace warpfit::testing
