// What bench_advise can do with a suite. Each task prints CSV.
#pragma once

#include <exception>
#include <iostream>
#include <vector>

#include "advise/suite.hpp"
#include "kernel/toolchain.hpp"

namespace warpfit::bench {

struct Suite {
  std::vector<KernelCase> cases;
  kernel::Toolchain toolchain;
};

/// Reports a failure on standard error, and goes on.
template <class Work>
void attempt(const KernelCase& each, const Work& work) {
  try {
    work();
  } catch (const std::exception& error) {
    std::cerr << each.name + ": " + error.what() + '\n';
  }
}

/// Times every candidate shape on the GPU. With `verifies`, it also compares the outputs of the shapes with
/// each other, and those of the first and last blocks with the interpreter's.
void measure(const Suite& suite, bool verifies);

/// For each case: the first cause that the interpreter names, and that hardware counters name. `launching` is
/// the command that calls `launch_pairs` on the same suite.
void name_causes(const Suite& suite, const std::vector<std::string>& launching);

/// Launches each case with its block in use, and then with the advised one.
void launch_pairs(const Suite& suite);

/// The interpreter's speed on each case's first blocks, with no loop sampled. The median goes to standard
/// error.
void time_interpreter(const Suite& suite);

/// For each shape that `measure` has timed: its time, and what the trees see of it.
void print_features(const Suite& suite, const std::filesystem::path& times);

/// For each case that `measure` has timed: the share of the best shape's speed that the advice and the
/// baselines get. The means go to standard error.
void score(const Suite& suite, const std::filesystem::path& times);

}  // namespace warpfit::bench
