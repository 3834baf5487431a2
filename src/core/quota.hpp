#pragma once

namespace warpfit::on_cpu {

/// Unless OMP_NUM_THREADS is set, gives the calling thread no more threads than its container's quota has
/// cores. OpenMP counts the machine's.
void keep_threads_within_quota();

}  // namespace warpfit::on_cpu
