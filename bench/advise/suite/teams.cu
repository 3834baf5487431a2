// The threads of a block work together, through dynamic shared memory or shuffles.
#include "common.cuh"

extern __shared__ float room[];

__device__ float block_sum(float value) {
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) room[threadIdx.x / 32] = value;
  __syncthreads();
  value = 0;
  for (int warp = 0; warp < blockDim.x / 32; ++warp) value += room[warp];
  return value;
}

__global__ void tree_sum(int n, const float* in, float* total) {
  room[threadIdx.x] = global_x() < n ? in[global_x()] : 0;
  for (int half = 512; half > 0; half /= 2) {
    if (half >= blockDim.x) continue;
    __syncthreads();
    if (threadIdx.x < half && threadIdx.x + half < blockDim.x) room[threadIdx.x] += room[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, room[0]);
}

__global__ void strided_dot(int n, const float* a, const float* b, float* total) {
  float sum = 0;
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) sum += a[i] * b[i];
  sum = block_sum(sum);
  if (threadIdx.x == 0) atomicAdd(total, sum);
}

__global__ void normalize_rows(int length, const float* in, float* out) {
  const int start = blockIdx.x * length;
  float sum = 0;
  for (int k = threadIdx.x; k < length; k += blockDim.x) sum += in[start + k] * in[start + k];
  const float scale = rsqrtf(block_sum(sum));
  for (int k = threadIdx.x; k < length; k += blockDim.x) out[start + k] = scale * in[start + k];
}

__global__ void warp_rows(int rows, int length, const float* in, float* out) {
  const int row = global_x() / 32;
  if (row >= rows) return;
  float sum = 0;
  for (int k = threadIdx.x % 32; k < length; k += 32) sum += in[row * length + k];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0) out[row] = sum;
}

__global__ void private_histogram(int n, const int* keys, int* counts) {
  int* bins = reinterpret_cast<int*>(room);
  for (int b = threadIdx.x; b < 128; b += blockDim.x) bins[b] = 0;
  __syncthreads();
  if (global_x() < n) atomicAdd(&bins[keys[global_x()]], 1);
  __syncthreads();
  for (int b = threadIdx.x; b < 128; b += blockDim.x) atomicAdd(&counts[b], bins[b]);
}

__global__ void staged_nearest(int n, int sources, const float* points, float* out) {
  const float own = points[min(global_x(), n - 1)];
  float nearest = 1e30F;
  for (int start = 0; start < sources; start += blockDim.x) {
    room[threadIdx.x] = points[min(start + threadIdx.x, sources - 1)] + 1e-3F;
    __syncthreads();
    for (int k = 0; k < blockDim.x; ++k) nearest = fminf(nearest, fabsf(room[k] - own));
    __syncthreads();
  }
  if (global_x() < n) out[global_x()] = nearest;
}

__global__ void staged_blur(int w, int h, const float* in, float* out) {
  const int pitch = blockDim.x + 4;
  for (int ty = threadIdx.y; ty < blockDim.y + 4; ty += blockDim.y) {
    for (int tx = threadIdx.x; tx < pitch; tx += blockDim.x) {
      room[ty * pitch + tx] =
          in[min(blockIdx.y * blockDim.y + ty, h - 1) * w + min(blockIdx.x * blockDim.x + tx, w - 1)];
    }
  }
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 25; ++k) sum += room[(threadIdx.y + k / 5) * pitch + threadIdx.x + k % 5];
  if (global_x() < w && global_y() < h) out[global_y() * w + global_x()] = sum;
}

__global__ void staged_transpose(int w, int h, const float* in, float* out) {
  const int own = threadIdx.y * blockDim.x + threadIdx.x;
  if (global_x() < w && global_y() < h) room[own] = in[global_y() * w + global_x()];
  __syncthreads();
  const int tx = own / blockDim.y;
  const int ty = own % blockDim.y;
  const int x = blockIdx.x * blockDim.x + tx;
  const int y = blockIdx.y * blockDim.y + ty;
  if (x < w && y < h) out[x * h + y] = room[ty * blockDim.x + tx];
}
