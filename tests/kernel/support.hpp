#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "kernel/subject.hpp"

#define SKIP_WITHOUT_NVCC() \
  if (warpfit::kernel::find_tool("nvcc").empty()) GTEST_SKIP() << "nvcc is not installed"

namespace warpfit::testing {

using ::testing::HasSubstr;

/// A module whose kernel `k` takes a buffer. It starts with the thread's x in %r0, the buffer in %rd0, and
/// the address of the thread's word in %rd1. `body` starts on line 2.
inline std::string module_with(const std::string& body, const std::string& declarations = "") {
  return ".version 8.0\n" + declarations +
         " .entry k(.param .u64 p) { .reg .b32 %r<20>; .reg .b64 %rd<20>; .reg .pred %p<9>; .reg .f32 %f<9>;"
         " .reg .b16 %h<9>; .reg .f64 %d<9>; ld.param.u64 %rd0, [p]; mov.u32 %r0, %tid.x;"
         " mad.wide.u32 %rd1, %r0, 4, %rd0; " +
         body + " ret; }";
}

template <class T>
std::vector<T> contents_of(const ptx::GlobalMemory& memory, const std::string& name) {
  for (const ptx::Region& region : memory.regions()) {
    if (region.contents().name != name) continue;
    std::vector<T> values(region.contents().bytes / sizeof(T));
    region.read(0, region.contents().bytes, values.data());
    return values;
  }
  throw std::logic_error("no buffer is named " + name);
}

/// Runs one block on a buffer of zeros with a word for each thread, and returns the buffer.
inline std::vector<std::uint32_t> run_ptx(const std::string& module, int threads,
                                          const ptx::RunOptions& options = {}) {
  const ptx::Program program = ptx::read_kernel(module, "k.ptx", "k");
  const std::vector<KernelArgument> arguments{{"out", "u32[" + std::to_string(threads) + "]:0"}};
  ptx::GlobalMemory memory(
      kernel::bind(program, {program.parameters.size(), kernel::Parameter()}, arguments, {}, {}).regions);
  ptx::Interpreter(program, ptx::Flow(program), {.block = {threads, 1, 1}}, memory, options).run_grid();
  return contents_of<std::uint32_t>(memory, "out");
}

/// A source file that lasts as long as this does.
struct SourceFile {
  explicit SourceFile(const std::string& text, const std::string& name = "k.cu") : path(folder.path(name)) {
    folder.write(name, text);
  }

  kernel::Workshop folder;
  std::string path;
};

inline ptx::GlobalMemory interpret(const KernelLaunch& launch) {
  const kernel::Subject subject(launch);
  const kernel::Kernel compiled = subject.compile(launch.block);
  ptx::GlobalMemory memory(subject.bind(compiled, subject.problem()).regions);
  ptx::Interpreter(compiled.program, compiled.flow, subject.shape(launch.block, subject.problem()), memory)
      .run_grid();
  return memory;
}

template <class Work>
std::string error_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace warpfit::testing
