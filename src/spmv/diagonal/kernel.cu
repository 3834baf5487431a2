#include "spmv/diagonal/kernel.cuh"

namespace warpfit::on_gpu {

void set_diagonal_kernel(const DiagonalView& view, const Diagonals& diagonals, const ValueView& values,
                         DiagonalLaunch launch, spmv::Layout& layout) {
  set_kernel(layout, DiagonalForm{view, diagonals, values, launch});
}

}  // namespace warpfit::on_gpu
