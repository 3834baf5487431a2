// The kernel under study, from the user's description to all that the interpreter needs:
//
//   const Subject subject(launch);
//   const Kernel kernel = subject.compile(launch.block);
//   ptx::GlobalMemory memory(subject.bind(kernel, subject.problem()).regions);
//   ptx::Interpreter(kernel.program, kernel.flow, subject.shape(launch.block, subject.problem()),
//   memory).run_grid();
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernel/arguments.hpp"
#include "kernel/ptx/interpreter.hpp"
#include "kernel/source.hpp"
#include "kernel/toolchain.hpp"

namespace warpfit::kernel {

struct Kernel {
  std::string name;  ///< As it is launched: "blur<float>".
  std::string ptx;
  ptx::Program program;
  ptx::Flow flow;
  std::vector<Parameter> parameters;
};

/// The size of a launch, with the scalar arguments that go with it.
struct Problem {
  Dim3 size{};
  Names scalars;
};

struct BlockMacro {
  std::string name;
  std::string expression;
};

class Subject {
 public:
  explicit Subject(KernelLaunch launch, Toolchain toolchain = {});

  [[nodiscard]] const KernelLaunch& launch() const { return launch_; }
  [[nodiscard]] const Toolchain& toolchain() const { return toolchain_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const std::vector<BlockMacro>& macros() const { return macros_; }

  /// Nothing if this block would give one macro two values, as an oblong does to the side of a square tile.
  [[nodiscard]] std::optional<MacroValues> macros_for(const Dim3& block) const;

  /// The block matters only through the macros.
  [[nodiscard]] Kernel compile(const Dim3& block) const;

  [[nodiscard]] ptx::Launch shape(const Dim3& block, const Problem& problem) const;

  /// Buffers keep their declared sizes, whatever the problem.
  [[nodiscard]] Bound bind(const Kernel& kernel, const Problem& problem) const;

 private:
  void find_macros();
  [[nodiscard]] std::string choose_kernel(const std::string& ptx, const std::string& ptx_name) const;

  KernelLaunch launch_;
  Toolchain toolchain_;
  Source source_;
  Problem problem_;
  std::vector<BlockMacro> macros_;
};

/// "32 x 8", without the ones that end it.
std::string to_text(const Dim3& extents, const std::string& separator = " x ");

/// "32,8" or "32x8".
Dim3 read_extents(std::string_view text);

}  // namespace warpfit::kernel
