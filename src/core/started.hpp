#pragma once

namespace warpfit::gpu {

/// Whether anything in this process has started CUDA. Asking does not start it.
bool has_started();

}  // namespace warpfit::gpu
