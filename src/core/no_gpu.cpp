// Stands in for gpu.cpp in a build without CUDA.
#include "core/gpu.hpp"
#include "core/started.hpp"
#include "warpfit/error.hpp"

namespace warpfit {

const std::string& why_no_gpu() {
  static const std::string reason = "warpfit was built without CUDA";
  return reason;
}

namespace gpu {
namespace {
[[noreturn]] void refuse() { throw DeviceError(why_no_gpu()); }
}  // namespace

bool has_started() { return false; }
bool was_sought() { return true; }
int current_device() { refuse(); }
void set_device(int) { refuse(); }
const Attributes& attributes() { refuse(); }
void require_device(int) { refuse(); }
Queue queue_of(Stream) { refuse(); }
void* allocate(std::size_t) { refuse(); }
void* allocate(std::size_t, Stream) { refuse(); }
void release(void*) noexcept {}
void release(void*, Stream) noexcept {}
void* allocate_pinned(std::size_t) { refuse(); }
void release_pinned(void*) noexcept {}
std::size_t free_bytes() { refuse(); }
Stream make_stream() { refuse(); }
void release_stream(Stream) noexcept {}
void queue_copy(void*, const void*, std::size_t, Stream) { refuse(); }
void queue_fill(void*, int, std::size_t, Stream) { refuse(); }
void wait(Stream) { refuse(); }
bool can_read(const void*) { refuse(); }

}  // namespace gpu
}  // namespace warpfit
