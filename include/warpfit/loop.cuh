// Your own iteration on the GPU. Its per-row steps and sums run inside the product. Compile it with nvcc, and
// link the CMake target warpfit::loop. docs/loops.md describes it.
#pragma once

#include "iterate/loop_gpu.cuh"  // IWYU pragma: export

namespace warpfit {

using on_gpu::Loop;

}  // namespace warpfit
