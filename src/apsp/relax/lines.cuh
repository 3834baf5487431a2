// The distances from a strip of sources, side by side for each vertex, which one block works on. A key is
// then only a priority: about the least of the vertex's distances that have shrunk.
#pragma once

#include "apsp/relax/key.hpp"
#include "core/side.hpp"

namespace warpfit::on_gpu {

/// Cheaper than __threadfence_block, which also orders the fences among themselves.
__device__ inline void fence_block() { asm volatile("fence.acq_rel.cta;" ::: "memory"); }

/// The part of a line that one thread holds. Its accesses are spelt out, because the compiler would wait for
/// each load before it starts the next.
template <class T>
struct Quad {
  static constexpr int lanes = 16 / sizeof(T);

  T distances[lanes];

  __device__ static Quad load(const T* address) {
    uint4 words;
    asm volatile("ld.relaxed.cta.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(words.x), "=r"(words.y), "=r"(words.z), "=r"(words.w)
                 : "l"(address));
    return std::bit_cast<Quad>(words);
  }

  /// `this` was loaded from `address`. Returns whether any distance shrank.
  __device__ bool relax(const Quad& from, T weight, T* address) const {
    bool shrank = false;
#pragma unroll
    for (int i = 0; i < lanes; ++i) {
      const auto offer = std::bit_cast<apsp::Key<T>>(from.distances[i] + weight);
      const auto old = std::bit_cast<apsp::Key<T>>(distances[i]);
      if (offer >= old) continue;
      shrank = true;
      if constexpr (sizeof(T) == 4) {  // NOLINT(bugprone-branch-clone): it does not read assembly.
        asm volatile("red.relaxed.cta.global.min.u32 [%0], %1;" ::"l"(address + i), "r"(offer));
      } else {
        asm volatile("red.relaxed.cta.global.min.u64 [%0], %1;" ::"l"(address + i), "l"(offer));
      }
    }
    return shrank;
  }
};

template <class T, int width>
struct Lines {
  T* distances;

  /// Each lane below `count` has an arc, and learns whether that shortened any distance. The others have
  /// loops.
  __device__ bool relax(std::uint32_t from, std::uint32_t to, T weight, int count) const {
    constexpr int threads_an_arc = width / Quad<T>::lanes;
    constexpr int arcs_a_step = warp_size / threads_an_arc;
    constexpr int in_flight = 2;
    T* mine = distances + this_lane() % threads_an_arc * Quad<T>::lanes;
    asm("" : "+l"(mine));  // Or it would be put together anew for each access.
    std::uint32_t shrank = 0;
#pragma unroll 1
    for (int done = 0; done < count; done += in_flight * arcs_a_step) {
      const auto arc = [&](int i) { return done + i * arcs_a_step + this_lane() / threads_an_arc; };
      T* heads[in_flight];
      Quad<T> olds[in_flight];
      Quad<T> tails[in_flight];
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        heads[i] = mine + std::uint64_t{__shfl_sync(all_lanes, to, arc(i))} * width;
        olds[i] = Quad<T>::load(heads[i]);
        tails[i] = Quad<T>::load(mine + std::uint64_t{__shfl_sync(all_lanes, from, arc(i))} * width);
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        shrank |= std::uint32_t{olds[i].relax(tails[i], __shfl_sync(all_lanes, weight, arc(i)), heads[i])}
                  << arc(i);
      }
    }
    // Whoever takes the vertex after the offer that follows must see these distances.
    fence_block();
    __syncwarp();
    return (__reduce_or_sync(all_lanes, shrank) >> this_lane() & 1) != 0;
  }
};

}  // namespace warpfit::on_gpu
