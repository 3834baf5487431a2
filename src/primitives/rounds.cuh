// Work that advances in dependent rounds, with any barrier between them (Solomon and Thulasiraman, 2010).
//
// An algorithm supplies a Step, which is copied to the device:
//
//   static constexpr int most_threads, least_blocks;   the kernel's launch bounds
//   __device__ bool operator()(Barrier, std::uint32_t round) const;
//
// Every thread calls it for each round, and all must agree on the answer: whether another round follows. A
// round sees all that earlier ones wrote to global memory. It shares its work among gridDim.x blocks.
// Shared memory lasts until the next round, unless launches are the barrier.
#pragma once

#include <cooperative_groups.h>

#include <algorithm>
#include <vector>

#include "core/gpu.hpp"
#include "core/overlap.cuh"
#include "core/side.hpp"
#include "primitives/team.hpp"

namespace warpfit::on_gpu {

/// The team's `shared_bytes`.
template <class T>
__device__ T* shared_room() {
  extern __shared__ __align__(16) char room[];
  return reinterpret_cast<T*>(room);
}

__device__ inline void wait_at(Barrier barrier) {
  if (barrier == Barrier::grid) return cooperative_groups::this_grid().sync();
#if __CUDA_ARCH__ >= 900
  if (barrier == Barrier::cluster) return cooperative_groups::this_cluster().sync();
#endif
  __syncthreads();
}

template <class Step>
__global__ void __launch_bounds__(Step::most_threads, Step::least_blocks)
    rounds_kernel(const __grid_constant__ Step step, Barrier barrier, std::uint32_t round, bool* goes_on) {
  await_earlier_kernels();
  for (;; ++round) {
    const bool more = step(barrier, round);
    if (goes_on != nullptr && this_thread() == 0) *goes_on = more;
    if (!more || barrier == Barrier::launch) return;
    wait_at(barrier);
  }
}

template <class Step>
class Rounds {
 public:
  /// The largest team for each barrier that the device has, of at most `most_blocks`.
  static std::vector<Team> teams(const Profile& profile, int threads, int shared_bytes,
                                 std::int64_t most_blocks) {
    const int resident = gpu::resident_blocks(function(), threads, shared_bytes);
    const int blocks = static_cast<int>(std::clamp<std::int64_t>(most_blocks, 1, resident));
    std::vector<Team> teams = teams_of(profile, threads, shared_bytes, blocks);
    // A user's kernel may have been compiled for older cards than the library was.
    if (teams.back().barrier == Barrier::cluster && !gpu::has_hopper_code(function())) teams.pop_back();
    return teams;
  }

  explicit Rounds(Team team)
      : barrier_(team.barrier),
        kernel_(function(), {.blocks = team.blocks,
                             .threads = team.threads,
                             .shared_bytes = team.shared_bytes,
                             .cluster = team.barrier == Barrier::cluster ? team.blocks : 1,
                             .resident = team.barrier == Barrier::grid}) {}

  /// Queues a step that is known to end with round `count - 1`.
  void run(const Step& step, std::uint32_t count, Stream stream) const {
    const std::uint32_t launches = barrier_ == Barrier::launch ? count : 1;
    for (std::uint32_t round = 0; round < launches; ++round) launch(step, round, nullptr, stream);
  }

  /// Queues a step that finds its own end. Where launches are the barrier, the host waits for each.
  void run_to_end(const Step& step, Stream stream) const {
    if (barrier_ != Barrier::launch) return launch(step, 0, nullptr, stream);
    const Temporary<bool> goes_on(stream, 1);
    for (std::uint32_t round = 0; round == 0 || read(stream, goes_on.data()); ++round) {
      launch(step, round, goes_on.data(), stream);
    }
  }

 private:
  static const void* function() { return reinterpret_cast<const void*>(&rounds_kernel<Step>); }

  void launch(Step step, std::uint32_t round, bool* goes_on, Stream stream) const {
    Barrier barrier = barrier_;
    void* arguments[]{&step, &barrier, &round, static_cast<void*>(&goes_on)};
    kernel_.launch(arguments, stream);
  }

  Barrier barrier_;
  gpu::Kernel kernel_;
};

}  // namespace warpfit::on_gpu
