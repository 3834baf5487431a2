// Each thread combines one vector of a set with one of another. The strides say how each set is stored.
#include "common.cuh"

struct Strides {
  int vector;
  int element;
};

__global__ void manhattan(int w, int h, int depth, const float* a, Strides sa, const float* b, Strides sb,
                          float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int k = 0; k < depth; ++k)
    sum += fabsf(a[y * sa.vector + k * sa.element] - b[x * sb.vector + k * sb.element]);
  out[y * w + x] = sum;
}

__global__ void widest_path(int w, int h, int depth, const float* a, const float* b, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  for (int k = 0; k < depth; ++k)
    out[y * w + x] = fmaxf(out[y * w + x], fminf(a[y * depth + k], b[k * w + x]));
}

__global__ void shared_bits(int w, int h, int depth, const unsigned* a, const unsigned* b, unsigned* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  for (int k = 0; k < depth; ++k) out[y * w + x] += __popc(a[y * depth + k] & b[x * depth + k]);
}

__global__ void gaussian_gram(int w, int h, int depth, const double* a, const double* b, double* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  double sum = 0;
  for (int k = 0; k < depth; ++k) {
    const double gap = a[x * depth + k] - b[k * h + y];
    sum += gap * gap;
  }
  out[x * h + y] = exp(-sum);
}

__global__ void dense_layer(int w, int h, int depth, const float* __restrict__ in,
                            const float* __restrict__ weights, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int k = 0; k < depth; ++k) sum += in[y * depth + k] * weights[k * w + x];
  out[y * w + x] = tanhf(sum / depth);
}
