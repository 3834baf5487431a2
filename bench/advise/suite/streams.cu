// One thread an element, in one dimension.
#include "common.cuh"

__global__ void ramp(int n, float* out) {
  if (const int i = global_x(); i < n) out[i] = 0.5F * i;
}

__global__ void blend(int n, const float* a, const float* b, float* out) {
  if (const int i = global_x(); i < n) out[i] = 0.25F * a[i] + 0.75F * b[i];
}

__global__ void leapfrog(int n, double* x, double* v, const double* force, const double* mass) {
  if (const int i = global_x(); i < n) {
    v[i] += 1e-3 * force[i] / mass[i];
    x[i] += 1e-3 * v[i];
  }
}

__global__ void damp4(int n, const float4* in, float4* out) {
  if (const int i = global_x(); i < n) {
    const float4 v = in[i];
    out[i] = {v.x * v.w, v.y * v.w, v.z * v.w, v.w};
  }
}

__global__ void threshold(int n, const unsigned char* in, unsigned char* out) {
  if (const int i = global_x(); i < n && in[i] > 80) out[i] = 255;
}

__global__ void fir(int n, int taps, const float* in, const float* weights, float* out) {
  const int i = global_x();
  if (i >= n) return;
  float sum = 0;
  for (int t = 0; t < taps; ++t) sum += in[i + t] * weights[t];
  out[i] = sum;
}

__global__ void decimate(int n, int stride, const float* in, float* out) {
  if (const int i = global_x(); i < n) out[i] = in[i * stride];
}

__global__ void spread(int n, int stride, const float* in, float* out) {
  if (const int i = global_x(); i < n) out[i * stride] = in[i] / (1 + out[i * stride]);
}

__global__ void planes(int n, int count, const float* in, float* out) {
  const int i = global_x();
  if (i >= n) return;
  for (int p = 0; p < count; ++p) out[p * n + i] = sqrtf(in[p * n + i]) + in[i];
}

__global__ void interleave(int n, int count, const float* in, float* out) {
  const int i = global_x();
  if (i >= n) return;
  for (int p = 0; p < count; ++p) out[i * count + p] = in[p * n + i];
}

__global__ void grid_stride(int n, const float* in, float* out) {
  for (int i = global_x(); i < n; i += gridDim.x * blockDim.x) out[i] = fmaxf(in[i] - 1, 0);
}
