#include <array>
#include <string>

#include "core/driver.hpp"
#include "warpfit/error.hpp"

namespace warpfit::gpu {
namespace {

cudaFuncAttributes attributes_of(const void* function) {
  cudaFuncAttributes compiled{};
  check(cudaFuncGetAttributes(&compiled, function));
  return compiled;
}

void allow_shared_memory(const void* function) {
  const int most =
      attributes().shared_bytes_per_block - static_cast<int>(attributes_of(function).sharedSizeBytes);
  check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
}

}  // namespace

int resident_blocks(const void* function, int threads, int shared_bytes) {
  if (shared_bytes > 0) allow_shared_memory(function);
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, shared_bytes));
  return blocks * attributes().multiprocessors;
}

bool has_hopper_code(const void* function) {
  return attributes_of(function).ptxVersion >= 90 && attributes().major >= 9;
}

void require_device(int device) {
  static const auto device_of_context = from_driver<CUresult (*)(CUdevice*)>("cuCtxGetDevice");
  if (CUdevice bound = -1; device_of_context(&bound) == CUDA_SUCCESS && bound == device) return;
  if (current_device() != device) {
    throw DeviceError("the plan is on GPU " + std::to_string(device) + ", but this thread's current GPU is " +
                      std::to_string(current_device()));
  }
  check(cudaSetDevice(device));  // A new thread has no context until then.
}

// Asking for its attributes loads a kernel, which a first launch then need not do during a graph capture.
Kernel::Kernel(const void* function, LaunchShape shape)
    : shape_(shape), overlaps_(has_hopper_code(function)) {
  if (shape.blocks > INT32_MAX) throw LimitError("the launch would have more than 2^31 blocks");
  if (shape.shared_bytes > 0) allow_shared_memory(function);
  cudaFunction_t handle = nullptr;
  check(cudaGetFuncBySymbol(&handle, function));
  handle_ = handle;
}

void Kernel::launch(void** arguments, Stream stream) const {
  static const auto launch_kernel = from_driver<decltype(&cuLaunchKernelEx)>("cuLaunchKernelEx");
  std::array<CUlaunchAttribute, 2> wishes;
  wishes[0].id = shape_.resident ? CU_LAUNCH_ATTRIBUTE_COOPERATIVE
                                 : CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  (shape_.resident ? wishes[0].value.cooperative : wishes[0].value.programmaticStreamSerializationAllowed) =
      1;
  wishes[1].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
  wishes[1].value.clusterDim = {static_cast<unsigned>(shape_.cluster), 1, 1};
  const CUlaunchConfig config{.gridDimX = static_cast<unsigned>(shape_.blocks),
                              .gridDimY = 1,
                              .gridDimZ = 1,
                              .blockDimX = static_cast<unsigned>(shape_.threads),
                              .blockDimY = 1,
                              .blockDimZ = 1,
                              .sharedMemBytes = static_cast<unsigned>(shape_.shared_bytes),
                              .hStream = stream,
                              .attrs = wishes.data(),
                              .numAttrs = shape_.cluster > 1             ? 2U
                                          : overlaps_ || shape_.resident ? 1U
                                                                         : 0U};
  check(launch_kernel(&config, static_cast<CUfunction>(handle_), arguments,
                      nullptr));  // The two share their codes.
}

}  // namespace warpfit::gpu
