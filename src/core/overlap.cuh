// A kernel that gpu::Kernel launches may start before the one ahead of it ends (programmatic dependent
// launch).
#pragma once

namespace warpfit::on_gpu {

__device__ inline void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

__device__ inline void await_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace warpfit::on_gpu
