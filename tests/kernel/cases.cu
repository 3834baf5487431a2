// Kernels that could mislead the advisor. Each takes a size, an input and an output.
extern __shared__ float room[];

__device__ int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

__device__ float halving_sum(float* values, int count) {
  for (int half = count / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) values[threadIdx.x] += values[threadIdx.x + half];
  }
  return threadIdx.x == 0 ? values[0] : 0;
}

__global__ void scale(int n, const float* in, float* out) {
  if (global_x() < n) out[global_x()] = 2 * in[global_x()];
}

__global__ void __launch_bounds__(128) bounded(int n, const float* in, float* out) {
  if (global_x() < n) out[global_x()] = in[global_x()];
}

__global__ void hungry(int n, const float* in, float* out) {
  float state[100];
#pragma unroll
  for (int s = 0; s < 100; ++s) state[s] = in[min(global_x() + s, n - 1)];
#pragma unroll 1
  for (int step = 0; step < n % 3; ++step) {
#pragma unroll
    for (int s = 0; s < 100; ++s) state[s] *= state[(s + 1) % 100];
  }
  if (global_x() < n) out[global_x()] = state[0];
}

__global__ void unguarded(int, const float* in, float* out) { out[global_x()] = 2 * in[global_x()]; }

__global__ void written_stride(int n, const float* in, float* out) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i < n && threadIdx.x < blockDim.x) out[i] = 2 * in[i];
}

__global__ void grid_stride(int n, const float* in, float* out) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) out[i] = 2 * in[i];
}

__global__ void stride_of_1024(int n, const float* in, float* out) {
  for (int i = global_x(); i < n; i += gridDim.x * 1024) out[i] = 2 * in[i];
}

__global__ void any_sum(int n, const float* in, float* out) {
  room[threadIdx.x] = global_x() < n ? in[global_x()] : 0;
  const float sum = halving_sum(room, blockDim.x);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

__global__ void sum_of_256(int n, const float* in, float* out) {
  __shared__ float values[1024];
  values[threadIdx.x] = global_x() < n ? in[global_x()] : 0;
  const float sum = halving_sum(values, 256);
  if (threadIdx.x == 0) atomicAdd(out, sum);
}

// With fewer threads it finds the right answer whenever the unwritten words happen to be small.
__global__ void most_of_256(int n, const float* in, float* out) {
  __shared__ int values[256];
  values[threadIdx.x] = global_x() < n ? __float_as_int(in[global_x()]) : 0;
  __syncthreads();
  atomicMax(reinterpret_cast<int*>(out), max(values[threadIdx.x], values[255 - threadIdx.x]));
}

__global__ void sums_by_block(int n, const float* in, float* out) {
  __shared__ float values[1024];
  values[threadIdx.x] = global_x() < n ? in[global_x()] : 0;
  const float sum = halving_sum(values, blockDim.x);
  if (threadIdx.x == 0) out[blockIdx.x] = sum;
}

__global__ void tile_of_16(int n, const float* in, float* out) {
  __shared__ float tile[16][16];
  if (global_x() < n && global_y() < n) tile[threadIdx.y][threadIdx.x] = in[global_y() * n + global_x()];
  __syncthreads();
  const int x = blockIdx.y * blockDim.y + threadIdx.x;
  const int y = blockIdx.x * blockDim.x + threadIdx.y;
  if (x < n && y < n) out[y * n + x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void halo(int n, const float* in, float* out) {
  const int i = blockIdx.x * (blockDim.x - 4) + threadIdx.x - 2;
  room[threadIdx.x] = i >= 0 && i < n ? in[i] : 0;
  __syncthreads();
  if (threadIdx.x >= 2 && threadIdx.x < blockDim.x - 2 && i < n)
    out[i] = room[threadIdx.x - 2] + room[threadIdx.x + 2];
}

__global__ void shift_in_place(int n, const float*, float* out) {
  if (global_x() + 1 < n) out[global_x()] = out[global_x() + 1];
}

__global__ void missing_barrier(int n, const float* in, float* out) {
  __shared__ float first;
  if (threadIdx.x == 0) first = in[0];
  if (global_x() < n) out[global_x()] = *const_cast<volatile float*>(&first);
}

__global__ void idle(int n, const float* in, float* out) {
  if (global_x() < n && in[global_x()] < 0) out[global_x()] = 1;
}

__global__ void by_rows(int n, const float* in, float* out) {
  if (global_x() < n && global_y() < n) out[global_x() * n + global_y()] = in[global_x() * n + global_y()];
}

__global__ void row_sums(int n, const float* in, float* out) {
  if (global_x() >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[static_cast<long>(global_x()) * n + k];
  out[global_x()] = sum;
}
