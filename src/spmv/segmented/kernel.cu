#include "spmv/segmented/kernel.cuh"

namespace warpfit::on_gpu {

void set_segmented_kernel(const SegmentedView& view, std::int64_t strips, const ValueView& values,
                          SegmentedLaunch launch, spmv::Layout& layout) {
  set_kernel(layout, SegmentedForm{view, strips, values, launch});
}

}  // namespace warpfit::on_gpu
