// What advise and scalar are told of a kernel.
#pragma once

#include <string>
#include <vector>

#include "grammar.hpp"
#include "warpfit/kernel.hpp"

namespace warpfit::cli {

struct KernelInput {
  KernelLaunch launch;  ///< All but what follows.
  std::string file;
  std::vector<std::string> include_folders;
  std::vector<std::string> arguments;  ///< Each is NAME=VALUE or NAME=@FILE.
};

void add_kernel_options(Grammar& grammar, KernelInput& input);

/// The source, and the arrays.
std::vector<std::string> files_read(const KernelInput& input);

/// Loads the .npy files among the arguments.
KernelLaunch read_launch(const KernelInput& input);

}  // namespace warpfit::cli
