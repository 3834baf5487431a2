#include "warpfit/device.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "core/arithmetic.hpp"
#include "core/gpu.hpp"
#include "core/host_memory.hpp"
#include "core/storage.hpp"
#include "warpfit/error.hpp"

namespace warpfit {

// Huge pages save most of the faults of a first touch and the TLB misses of gathers. Clearing one costs about
// as much as the faults of a quarter of it.
void* allocate_untouched(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool large = bytes >= huge_page / 4;
  if (large) require_host_memory(bytes, "an array");
  const std::size_t taken = large ? round_up(bytes, huge_page) : bytes;
  void* data = nullptr;
  if (posix_memalign(&data, large ? huge_page : 64, taken) != 0) {
    throw LimitError("out of memory: " + format_bytes(bytes) + " more is needed");
  }
  if (large) madvise(data, taken, MADV_HUGEPAGE);
  return data;
}

Backend resolve(Backend wanted) {
  if (wanted == Backend::cpu) return wanted;
  if (has_gpu()) return Backend::cuda;
  if (wanted == Backend::cuda) throw DeviceError("a GPU was asked for, but " + why_no_gpu());
  return Backend::cpu;
}

void synchronize(Stream stream) {
  if (has_gpu()) gpu::wait(stream);
}

void copy_bytes(void* to, const void* from, std::size_t bytes, Stream stream) {
  if (bytes == 0) return;
  if (has_gpu()) {
    gpu::queue_copy(to, from, bytes, stream);
    gpu::wait(stream);
  } else {
    std::memcpy(to, from, bytes);
  }
}

Buffer::Buffer(std::size_t bytes, Memory memory) : data_(nullptr, {memory, false, nullptr}), bytes_(bytes) {
  if (bytes > 0) data_.reset(memory == Memory::host ? allocate_untouched(bytes) : gpu::allocate(bytes));
}

Buffer::Buffer(std::size_t bytes, Memory memory, Stream stream)
    : data_(nullptr, {memory, true, stream}), bytes_(bytes) {
  if (bytes > 0)
    data_.reset(memory == Memory::host ? allocate_untouched(bytes) : gpu::allocate(bytes, stream));
}

void Buffer::Release::operator()(void* data) const noexcept {
  if (memory == Memory::host) {
    std::free(data);
  } else if (ordered) {
    gpu::release(data, stream);
  } else {
    gpu::release(data);
  }
}

}  // namespace warpfit
