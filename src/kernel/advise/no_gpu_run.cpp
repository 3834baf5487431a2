// Stands in for gpu_run.cpp in a build without CUDA.
#include "kernel/advise/gpu_run.hpp"
#include "warpfit/device.hpp"

namespace warpfit::kernel {

class GpuRun::Device {};

GpuRun::GpuRun(const Subject&, const Shape&) { throw DeviceError(why_no_gpu()); }
GpuRun::~GpuRun() = default;
std::vector<double> GpuRun::time_us(std::span<const Shape>) { throw DeviceError(why_no_gpu()); }
void GpuRun::run(const Shape&) { throw DeviceError(why_no_gpu()); }
std::vector<bool> GpuRun::agree(std::span<const Shape>) { throw DeviceError(why_no_gpu()); }
void GpuRun::read(std::size_t, std::uint64_t, std::size_t, void*) const { throw DeviceError(why_no_gpu()); }

}  // namespace warpfit::kernel
