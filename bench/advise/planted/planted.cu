// Each kernel is slow with its block in planted.txt for the cause in its name. None is trained on.
#include "../suite/common.cuh"

extern __shared__ float table[];

__device__ float churn(float value, int steps, float factor) {
  for (int step = 0; step < steps; ++step) value = fmaf(value, factor, 0.25F);
  return value;
}

__global__ void coalescing_of_loads(int n, const float* a, const float* b, float* out) {
  const int at = global_x() * n + global_y();
  if (global_x() < n && global_y() < n) out[global_y() * n + global_x()] = a[at] * b[at];
}

__global__ void coalescing_of_stores(int n, double* out) {
  if (global_x() < n && global_y() < n) out[global_x() * n + global_y()] = global_x() - global_y();
}

__global__ void coalescing_of_a_thin_block(int n, float* values) {
  if (global_x() < n && global_y() < n) values[global_y() * n + global_x()] *= 0.5F;
}

template <class Index>
__device__ void sum_table(int n, float* out, Index index) {
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < 1152; i += blockDim.x * blockDim.y) table[i] = i;
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 128; ++k) sum += table[index + k] * k;
  if (global_x() < n && global_y() < n) out[global_y() * n + global_x()] = sum;
}

__global__ void bank_conflicts_along_x(int n, float* out) { sum_table(n, out, global_x() % 32 * 32); }

__global__ void bank_conflicts_along_y(int n, float* out) { sum_table(n, out, global_y() % 32 * 32); }

__global__ void tail_wave_of_eight_blocks(int n, float* values) {
  if (global_x() < n) values[global_x()] = churn(values[global_x()], 4000, 0.5F);
}

__global__ void tail_wave_on_half_the_card(int n, double* values) {
  if (global_x() >= n) return;
  double value = values[global_x()];
  for (int step = 0; step < 200; ++step) value = sqrt(value + step);
  values[global_x()] = value;
}

__global__ void divergence_of_branches(int n, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= n || y >= n) return;
  float value = y;
  if (x % 2 == 0) {
    value = churn(value, 400, 0.5F);
  } else {
    for (int step = 0; step < 400; ++step) value = fminf(value + step, 0.9F * value);
  }
  out[y * n + x] = value;
}

__global__ void divergence_of_trips(int n, float* out) {
  const int y = global_y();
  if (global_x() < n && y < n) out[y * n + global_x()] = churn(global_x(), y % 7 == 0 ? 1500 : 8, 0.5F);
}

__global__ void divergence_of_idle_lanes(int n, float* out) {
  const int x = global_x();
  if (x < n && global_y() < n && x % 5 == 0) out[global_y() * n + x] = churn(global_y(), 1500, 0.5F);
}
