#include "spmv/packed/kernel.cuh"

namespace warpfit::on_gpu {

void set_packed_kernel(const Packed& packed, PackedLaunch launch, spmv::Layout& layout) {
  set_kernel(layout, PackedForm{packed, launch});
}

}  // namespace warpfit::on_gpu
