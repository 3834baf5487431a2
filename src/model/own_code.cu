#include "model/cards.hpp"

namespace warpfit {
namespace {

// Alone in its file, so that asking about it loads no other kernel.
__global__ void sample_kernel() {}

}  // namespace

bool runs_hopper_code() { return gpu::has_hopper_code(reinterpret_cast<const void*>(&sample_kernel)); }

}  // namespace warpfit
