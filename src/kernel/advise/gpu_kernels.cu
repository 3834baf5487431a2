#include <algorithm>

#include "kernel/advise/agreement.hpp"
#include "kernel/advise/gpu_kernels.hpp"

namespace warpfit::kernel {
namespace {

constexpr int threads = 256;

template <class Word>
__global__ void fill(Word* data, std::uint64_t count, ptx::Pattern pattern) {
  for (std::uint64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads) {
    data[i] = static_cast<Word>(pattern.element(i));
  }
}

template <class Word>
__global__ void compare(const Word* a, const Word* b, std::uint64_t count, ptx::Type type, int* differs) {
  for (std::uint64_t i = blockIdx.x * threads + threadIdx.x; i < count; i += gridDim.x * threads) {
    if (!agree_roughly(a[i], b[i], type)) *differs = 1;
  }
}

__global__ void pause(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

/// Calls `launch` with a word of the type's size, the count of them, and the blocks to launch.
template <class Launch>
void over_words(std::uint64_t bytes, ptx::Type type, const Launch& launch) {
  const int each = ptx::bytes_of(type);
  const auto blocks = static_cast<unsigned>(std::min<std::uint64_t>(bytes / each / threads + 1, 1 << 13));
  if (each == 1) launch(std::uint8_t{}, bytes, blocks);
  if (each == 2) launch(std::uint16_t{}, bytes / 2, blocks);
  if (each == 4) launch(std::uint32_t{}, bytes / 4, blocks);
  if (each == 8) launch(std::uint64_t{}, bytes / 8, blocks);
}

}  // namespace

void queue_fill(void* data, std::uint64_t bytes, const ptx::Pattern& pattern) {
  over_words(bytes, pattern.type, [&](auto word, std::uint64_t count, unsigned blocks) {
    fill<<<blocks, threads>>>(static_cast<decltype(word)*>(data), count, pattern);
  });
}

void queue_comparison(const void* a, const void* b, std::uint64_t bytes, ptx::Type type, int* differs) {
  over_words(bytes, type, [&](auto word, std::uint64_t count, unsigned blocks) {
    using Words = const decltype(word)*;
    compare<<<blocks, threads>>>(static_cast<Words>(a), static_cast<Words>(b), count, type, differs);
  });
}

void queue_pause(double us) { pause<<<1, 1>>>(static_cast<long long>(2000 * us)); }

}  // namespace warpfit::kernel
