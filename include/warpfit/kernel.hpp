// A user's own kernel, and how it is launched today.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace warpfit {

using Dim3 = std::array<std::int64_t, 3>;

struct KernelArgument {
  /// Of a parameter, or of a __constant__ or __device__ variable. Where the input names no parameters, as in
  /// PTX, arguments are taken in order.
  std::string name;

  /// "4096", "0.5", "n / 2"       a scalar
  /// "f32[n * n]"                 a buffer of random values: 0.5 to 1.5, or for integers 1 to 100
  /// "i32[n]:0..n-1", "f32[n]:0"  a buffer with that range, or that value
  /// "i32[n]:index*8"             a buffer that counts 0, 8, 16, ...
  /// "{i32:4, f32[n]}"            a structure
  std::string value;

  /// If set, the bytes of a buffer, and `value` is the type of its elements.
  std::shared_ptr<const std::string> bytes;
};

/// Expressions have integers, + - * / % and brackets, ceil(a / b), min, max and sizeof, and may name the
/// scalar arguments, block.x to block.z, size.x to size.z, and `threads`, which is the block's volume.
struct KernelLaunch {
  std::filesystem::path file;  ///< CUDA source, which may have host code, or PTX.
  std::string kernel;          ///< "blur" or "blur<float, 3>". May be empty if the file has only one.
  Dim3 size{1, 1, 1};          ///< In threads.
  Dim3 block{1, 1, 1};
  std::vector<KernelArgument> arguments;
  std::string grid;    ///< Up to three expressions, with commas. Empty for size / block, rounded up.
  std::string shared;  ///< An expression for the bytes of dynamic shared memory.

  /// Those that follow the block, as "TILE=block.x". If there are none, they are told by name and value.
  std::vector<std::string> macros;
  std::vector<std::string> defines;  ///< "NAME" or "NAME=VALUE".
  std::vector<std::filesystem::path> include_folders;
};

}  // namespace warpfit
