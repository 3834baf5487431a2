// A list of kernels to study. Each line of its file is
//
//   FILE KERNEL BLOCK SIZE [NAME=VALUE | -DNAME=VALUE | -IFOLDER | --grid=EXPR | --shared=EXPR]... @
//   SETTING...
//
// Each setting, such as n=512,m=8, makes one case, with its values in place of $n and $m. Paths start from
// the list's folder.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "warpfit/kernel.hpp"

namespace warpfit::bench {

struct KernelCase {
  std::string name;  ///< "images:sobel:n=512".
  int setting = 0;   ///< Its place among those of its line.
  KernelLaunch launch;
};

std::vector<KernelCase> read_suite(const std::filesystem::path& path);

}  // namespace warpfit::bench
