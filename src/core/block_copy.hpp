// For a stream of blocks of some megabytes each. One alone would not repay waking threads, as `on_cpu::copy`
// judges, but a stream keeps them awake. One core copies a tenth of what a GPU delivers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/side.hpp"

namespace warpfit::on_cpu {

/// Calls `f(begin, end)` on pieces of `count` elements of T, each thread on its own stretch.
template <class T, class F>
void for_each_stretch(std::size_t count, F f) {
  constexpr std::size_t piece = (1 << 18) / sizeof(T);
#pragma omp parallel for schedule(static) num_threads(threads_for(count * sizeof(T) / 4))
  for (std::size_t begin = 0; begin < count; begin += piece) f(begin, std::min(count, begin + piece));
}

inline void copy_block(void* to, const void* from, std::size_t bytes) {
  for_each_stretch<char>(bytes, [=](std::size_t begin, std::size_t end) {
    std::copy(static_cast<const char*>(from) + begin, static_cast<const char*>(from) + end,
              static_cast<char*>(to) + begin);
  });
}

}  // namespace warpfit::on_cpu
