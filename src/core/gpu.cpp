#include "core/gpu.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>

#include "core/gpu_limits.hpp"
#include "core/host_memory.hpp"
#include "core/started.hpp"
#include "core/words.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

// Temporary memory kept between calls: mapping it anew costs more than planning a small matrix.
constexpr std::uint64_t kept_bytes = std::uint64_t{256} << 20;

std::atomic<bool> sought = false;

int attribute(cudaDeviceAttr which) {
  int value = 0;
  gpu::check(cudaDeviceGetAttribute(&value, which, gpu::current_device()));
  return value;
}

/// The result of `make` for the current device, made once.
template <class Make>
const auto& once_per_device(Make make) {
  static std::mutex mutex;
  static std::map<int, decltype(make())> made;
  const int device = gpu::current_device();
  const std::scoped_lock lock(mutex);
  if (!made.contains(device)) made.emplace(device, make());
  return made.at(device);
}

cudaMemPool_t pool() {
  return once_per_device([] {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location = {cudaMemLocationTypeDevice, gpu::current_device()};
    cudaMemPool_t made = nullptr;
    gpu::check(cudaMemPoolCreate(&made, &properties));
    std::uint64_t threshold = kept_bytes;
    gpu::check(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &threshold));
    return made;
  });
}

/// CUDA's own message would blame the version of a driver that is not there.
void require_gpu() {
  if (!has_gpu()) throw DeviceError("device memory needs a GPU, but " + why_no_gpu());
}

std::string too_old(int driver) {
  return join("the NVIDIA driver is too old: it supports CUDA ", driver / 1000, ".", driver % 1000 / 10,
              ", and this build needs CUDA ", CUDART_VERSION / 1000);
}

[[noreturn]] void refuse_for_memory(const std::string& need) {
  cudaGetLastError();
  std::size_t available = 0;
  std::size_t total = 0;
  cudaMemGetInfo(&available, &total);
  throw LimitError("the GPU is out of memory: " + need + ", and " + format_bytes(available) + " of " +
                   format_bytes(total) + " is free");
}

void check_allocation(cudaError_t status, std::size_t bytes) {
  if (status == cudaErrorMemoryAllocation) refuse_for_memory(format_bytes(bytes) + " more is needed");
  gpu::check(status);
}

}  // namespace

const std::string& why_no_gpu() {
  static const std::string reason = []() -> std::string {
    sought = true;
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) return "no NVIDIA driver is installed";
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
      cudaGetLastError();
      return status == cudaErrorInsufficientDriver ? too_old(driver) : cudaGetErrorString(status);
    }
    if (attribute(cudaDevAttrComputeCapabilityMajor) < 8) return "the GPU's compute capability is under 8.0";
    const cudaError_t status = cudaInitDevice(gpu::current_device(), 0, 0);
    cudaGetLastError();
    return status == cudaSuccess ? "" : std::string("CUDA cannot start: ") + cudaGetErrorString(status);
  }();
  return reason;
}

namespace gpu {

// Any call through the runtime would start the driver. The driver's own fail until that is done.
bool has_started() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return false;
  const auto count_devices = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
  int count = 0;
  const bool started = count_devices != nullptr && count_devices(&count) == 0;
  dlclose(driver);
  return started;
}

bool was_sought() { return sought; }

void check(int status) {
  if (status == cudaSuccess) return;
  if (status == cudaErrorMemoryAllocation) refuse_for_memory("CUDA itself needs more");
  cudaGetLastError();
  throw DeviceError(std::string("CUDA: ") + cudaGetErrorString(static_cast<cudaError_t>(status)));
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

void set_device(int device) { check(cudaSetDevice(device)); }

const Attributes& attributes() {
  return once_per_device([] {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, current_device()));
    const double transfers_per_us = 2e-3 * attribute(cudaDevAttrMemoryClockRate);
    const char* limits = std::getenv("WARPFIT_GPU_LIMITS");
    const Attributes whole{.name = card.name,
                           .major = card.major,
                           .multiprocessors = card.multiProcessorCount,
                           .warps_per_multiprocessor = card.maxThreadsPerMultiProcessor / card.warpSize,
                           .shared_bytes_per_block = static_cast<int>(card.sharedMemPerBlockOptin),
                           .clock_ghz = 1e-6 * attribute(cudaDevAttrClockRate),
                           .l2_bytes = static_cast<double>(card.l2CacheSize),
                           .peak_bytes_per_us = transfers_per_us * card.memoryBusWidth / 8,
                           .memory_bytes = static_cast<double>(card.totalGlobalMem),
                           .blocks_per_multiprocessor = card.maxBlocksPerMultiProcessor};
    return limited(whole, limits != nullptr ? limits : "");
  });
}

Queue queue_of(Stream stream) {
  cudaStreamCaptureStatus status{};
  unsigned long long id = 0;
  check(cudaStreamGetCaptureInfo(stream, &status, &id));
  if (status != cudaStreamCaptureStatusNone) return {reinterpret_cast<std::uintptr_t>(stream), id + 1};
  check(cudaStreamGetId(stream, &id));
  return {id, 0};
}

void* allocate(std::size_t bytes) {
  require_gpu();
  void* data = nullptr;
  if (cudaMalloc(&data, bytes) == cudaSuccess) return data;
  cudaGetLastError();
  check(cudaMemPoolTrimTo(pool(), 0));
  check_allocation(cudaMalloc(&data, bytes), bytes);
  return data;
}

void* allocate(std::size_t bytes, Stream stream) {
  require_gpu();
  void* data = nullptr;
  check_allocation(cudaMallocFromPoolAsync(&data, bytes, pool(), stream), bytes);
  return data;
}

void release(void* data) noexcept { cudaFree(data); }

void release(void* data, Stream stream) noexcept { cudaFreeAsync(data, stream); }

void* allocate_pinned(std::size_t bytes) {
  void* data = nullptr;
  const cudaError_t status = cudaMallocHost(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw LimitError("out of memory: " + format_bytes(bytes) + " of pinned host memory is needed");
  }
  check(status);
  return data;
}

void release_pinned(void* data) noexcept { cudaFreeHost(data); }

std::size_t free_bytes() {
  std::size_t available = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&available, &total));
  return available;
}

Stream make_stream() {
  Stream stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void release_stream(Stream stream) noexcept {
  cudaStreamSynchronize(stream);
  cudaStreamDestroy(stream);
}

void queue_copy(void* to, const void* from, std::size_t bytes, Stream stream) {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
}

void queue_fill(void* to, int byte, std::size_t bytes, Stream stream) {
  if (bytes > 0) check(cudaMemsetAsync(to, byte, bytes, stream));
}

void wait(Stream stream) { check(cudaStreamSynchronize(stream)); }

bool can_read(const void* data) {
  require_gpu();
  require_device(current_device());  // With no context, no address can be read.
  cudaPointerAttributes pointer{};
  check(cudaPointerGetAttributes(&pointer, data));
  return pointer.devicePointer != nullptr;
}

}  // namespace gpu
}  // namespace warpfit
