// The advisor's own kernels. Each is queued in the default stream.
#pragma once

#include <cstdint>

#include "kernel/ptx/pattern.hpp"

namespace warpfit::kernel {

void queue_fill(void* data, std::uint64_t bytes, const ptx::Pattern& pattern);

/// Sets `*differs` if any elements do not agree roughly.
void queue_comparison(const void* a, const void* b, std::uint64_t bytes, ptx::Type type, int* differs);

/// Keeps the stream busy, so that the host can queue what follows ahead of the GPU.
void queue_pause(double us);

}  // namespace warpfit::kernel
