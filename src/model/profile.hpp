// What the model knows about a device. A CPU is described in the same terms: a thread is a multiprocessor
// that holds one warp.
#pragma once

#include <string>
#include <vector>

#include "warpfit/device.hpp"
#include "warpfit/work.hpp"

namespace warpfit {

struct Profile {
  std::string device;
  std::string source;  ///< Where the figures come from.
  Backend backend = Backend::cpu;

  int multiprocessors = 1;
  int warps_per_multiprocessor = 1;
  int registers_per_multiprocessor = 1 << 16;
  int shared_bytes_per_block = 0;
  double cache_bytes = 0;  ///< The most that stays in the last cache from one run to the next.

  double memory_bytes_per_us = 0;
  double memory_gathers_per_us = 0;  ///< Scattered sectors, from an array far larger than the cache.

  // Rates of one multiprocessor.
  double cache_bytes_per_us = 0;
  double cache_gathers_per_us = 0;
  double instructions_per_us = 0;  ///< Of whole warps.
  double blocks_per_us = 0;

  double cache_latency_us = 0;
  double memory_latency_us = 0;
  double launch_us = 0;     ///< The least time from one run to the next.
  double wake_us = 0;       ///< Added when a run takes more than one block.
  double host_wait_us = 0;  ///< A launch whose result the host waits for.
  double grid_barrier_us = 0;
  double cluster_barrier_us = 0;
  double block_barrier_us = 0;
  int cluster_blocks = 1;  ///< The most in one cluster.

  double doubt = 1;  ///< The factor by which intervals widen each way, for figures that were not measured.

  int major = 0;  ///< Of a GPU's compute capability.
  int blocks_per_multiprocessor = 32;
  double memory_bytes = 0;          ///< All that the device has.
  double link_bytes_per_us = 50e3;  ///< Between the device and pinned host memory.
};

/// Of the calling thread's GPU.
Profile gpu_profile();

/// Of an H200 if the name says so, and otherwise of an H100. It needs no GPU.
Profile known_gpu_profile(const std::string& name = {});

/// Of the CPU, with the threads that OpenMP offers the caller.
Profile cpu_profile();

/// The numbers of threads worth weighing on a CPU: one, and all.
std::vector<int> thread_counts(const Profile& profile);

}  // namespace warpfit
