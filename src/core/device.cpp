#include "warpfit/device.hpp"

#include <cstdlib>
#include <cstring>

#include "core/gpu.hpp"
#include "core/storage.hpp"
#include "warpfit/error.hpp"

namespace warpfit {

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
