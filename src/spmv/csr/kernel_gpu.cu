#include "spmv/csr/kernel_gpu.cuh"

namespace warpfit::on_gpu {

void set_csr_kernel(const CsrLayout& matrix, const ValueView& values, spmv::Layout& layout) {
  set_kernel(layout, CsrForm{matrix, values});
  layout.most_vectors <<= matrix.shape.bundle_bits;
  layout.scratch_bytes = matrix.slot_count * sizeof(PartSlot) << matrix.shape.bundle_bits;
}

}  // namespace warpfit::on_gpu
