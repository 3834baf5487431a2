// Two-dimensional kernels with little or no looping.
#include "common.cuh"

__global__ void invert(int w, int h, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x < w && y < h) out[y * w + x] = 1 - in[y * w + x];
}

__global__ void grey(int w, int h, const unsigned char* rgb, unsigned char* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  const unsigned char* pixel = rgb + 3 * (y * w + x);
  out[y * w + x] = (77 * pixel[0] + 150 * pixel[1] + 29 * pixel[2]) >> 8;
}

__global__ void flat_field(int w, int h, float* image, const float* column_gain, const float* row_gain) {
  const int x = global_x();
  const int y = global_y();
  if (x < w && y < h) image[y * w + x] = sqrtf(image[y * w + x]) * column_gain[x] / row_gain[y];
}

__global__ void add_bias(int w, int h, float* image, const float* bias) {
  const int x = global_x();
  const int y = global_y();
  if (x < w && y < h) image[y * w + x] += bias[y];
}

__global__ void transpose(int w, int h, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x < w && y < h) out[x * h + y] = in[y * w + x];
}

__global__ void rotate(int w, int h, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x < w && y < h) out[y * w + x] = in[(w - 1 - x) * h + y];
}

// These two take x for the row, a common slip.
__global__ void mix_by_rows(int w, int h, const float* in, float* out) {
  const int row = global_x();
  const int column = global_y();
  if (row < w && column < h) out[row * h + column] += 0.5F * in[row * h + column];
}

__global__ void slope_by_rows(int w, int h, const double* in, double* out) {
  const int row = global_x();
  const int column = global_y();
  if (row + 1 >= w || column + 1 >= h) return;
  const int at = row * h + column;
  out[at] = in[at + 1] + in[at + h] - 2 * in[at];
}

__global__ void halve(int w, int h, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  const float* top = in + 4 * y * w + 2 * x;
  out[y * w + x] = fmaxf(fmaxf(top[0], top[1]), fmaxf(top[2 * w], top[2 * w + 1]));
}

__global__ void shear(int w, int h, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x < w && y < h) out[y * w + x] = in[(y + x / 3) % h * w + (x + y / 2) % w];
}

__global__ void lower_half(int w, int h, const double* u, double* out) {
  const int x = global_x();
  const int y = global_y();
  if (x <= y && x < w && y < h) out[y * w + x] -= u[x] * u[y];
}
