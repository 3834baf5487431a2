#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <string>

#include "core/gpu.hpp"
#include "warpfit/error.hpp"

namespace warpfit::gpu {

/// The runtime finds the driver's functions, so that a program still starts where there is no driver.
template <class Function>
Function from_driver(const char* name) {
  constexpr unsigned version = 12000;
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableLegacyStream, nullptr));
  if (function == nullptr) throw DeviceError(std::string("the NVIDIA driver is too old: it has no ") + name);
  return reinterpret_cast<Function>(function);
}

}  // namespace warpfit::gpu
