#pragma once

#include <string>

#include "options.hpp"

namespace warpfit::cli {

/// Returns what is wrong with the text, or nothing.
std::string read_extents(const std::string& text, Dim3& extents);

/// Loads the .npy files among the arguments.
KernelLaunch read_launch(const KernelInput& input);

}  // namespace warpfit::cli
