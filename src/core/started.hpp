#pragma once

namespace warpfit::gpu {

/// Whether anything in this process has started CUDA. Asking does not start it.
bool has_started();

/// Whether `why_no_gpu` has its answer already.
bool was_sought();

}  // namespace warpfit::gpu
