// Two of the library's kernels, to be compiled to PTX.
#include "apsp/dense/tiles_gpu.cuh"
#include "spmv/csr/kernel_gpu.cu"

template __global__ void warpfit::on_gpu::close_tile_kernel<float>(warpfit::apsp::Square<float>);
