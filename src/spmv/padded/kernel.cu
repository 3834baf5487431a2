#include "spmv/padded/kernel.cuh"

namespace warpfit::on_gpu {

void set_padded_kernel(const Padded& padded, PaddedShape shape, spmv::Layout& layout) {
  set_kernel(layout, PaddedForm{padded, shape});
}

}  // namespace warpfit::on_gpu
