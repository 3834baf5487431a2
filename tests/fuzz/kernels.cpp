// The readers of PTX, of CUDA source, and of the expressions and arguments of a launch.
#include <sys/mman.h>
#include <unistd.h>

#include <string>

#include "kernel/arguments.hpp"
#include "kernel/ptx/interpreter.hpp"
#include "kernel/source.hpp"
#include "targets.hpp"

namespace warpfit::fuzz {
namespace {

void run(const ptx::Program& program, const std::string& argument, ptx::Loops loops) {
  const std::vector<KernelArgument> arguments{{"a", argument}};
  const kernel::Names names = kernel::with_scalars(arguments, {{"n", {8}}, {"block.x", {3}}});
  ptx::GlobalMemory memory(
      kernel::bind(program, {program.parameters.size(), kernel::Parameter()}, arguments, names, names)
          .regions);
  const ptx::Flow flow(program);
  ptx::Interpreter(program, flow, {.block = {3, 1, 1}}, memory, {.loops = loops, .most_instructions = 1000})
      .run_grid();
}

}  // namespace

void ptx(std::string_view bytes) {
  run(ptx::read_kernel(bytes, "k.ptx", "k"), "u32[64]", static_cast<ptx::Loops>(bytes.size() % 3));
}

void arguments(std::string_view bytes) {
  const auto taking = [](const std::string& parameter, const std::string& body) {
    return ptx::read_kernel(
        ".version 8.0\n.entry k(.param " + parameter + ") { .reg .b64 %rd<2>; " + body + " ret; }", "k.ptx",
        "k");
  };
  static const std::vector<ptx::Program> programs{
      taking(".u64 p", "ld.param.u64 %rd0, [p]; ld.global.u64 %rd1, [%rd0];"), taking(".u32 p", ""),
      taking(".f32 p", ""), taking(".align 8 .b8 p[16]", "")};
  if (bytes.empty()) return;
  const std::size_t kind = static_cast<unsigned char>(bytes[0]) % (programs.size() + 1);
  if (kind < programs.size()) return run(programs[kind], std::string(bytes.substr(1)), ptx::Loops::whole);
  for (const std::string_view part : kernel::split_list(bytes.substr(1))) {
    const std::int64_t count = kernel::evaluate_count(part, {{"n", {8}}}, 1, INT32_MAX);
    require(count >= 1 && count <= INT32_MAX, "a count is within its range");
  }
}

void source(std::string_view bytes) {
  if (bytes.find("include") != bytes.npos) return;  // It would read whatever file the fuzzer names.
  static const int file = memfd_create("k.cu", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
          "the source can be written");
  const kernel::Source read({.file = "/proc/self/fd/" + std::to_string(file)});
  for (const auto& declarations : read.signatures("k")) {
    for (const std::string& declaration : declarations) kernel::declared_name(declaration);
  }
  kernel::MacroValues values;
  for (const auto& [name, value] : read.numeric_macros("k<float, TILE>")) values[name] = value;
  static_cast<void>(read.with(values));
}

}  // namespace warpfit::fuzz
