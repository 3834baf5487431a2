// Neighbourhoods in two and three dimensions, read straight from global memory.
#include "common.cuh"

__global__ void sobel(int w, int h, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  const float* p = in + y * w + x;
  const float across = p[1 - w] + 2 * p[1] + p[1 + w] - p[-1 - w] - 2 * p[-1] - p[w - 1];
  const float down = p[w - 1] + 2 * p[w] + p[w + 1] - p[-w - 1] - 2 * p[-w] - p[1 - w];
  out[y * w + x] = fabsf(across) + fabsf(down);
}

__global__ void wave(int w, int h, const double* now, double* then) {
  const int x = global_x();
  const int y = global_y();
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  const int at = y * w + x;
  then[at] = 0.25 * (now[at - 1] + now[at + 1] + now[at - w] + now[at + w]) + now[at] - then[at];
}

__global__ void upwind(int w, int h, const float* density, const float* speed, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h || y == 0) return;
  const int at = y * w + x;
  out[at] = density[at] - 0.1F * speed[at] * (density[at] - density[at - w]);
}

__global__ void box(int w, int h, int rx, int ry, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  float sum = 0;
  for (int dy = -ry; dy <= ry; ++dy) {
    for (int dx = -rx; dx <= rx; ++dx) sum += in[min(max(y + dy, 0), h - 1) * w + min(max(x + dx, 0), w - 1)];
  }
  out[y * w + x] = sum;
}

__global__ void life(int w, int h, const unsigned char* in, unsigned char* out) {
  const int x = global_x();
  const int y = global_y();
  if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1) return;
  const unsigned char* p = in + y * w + x;
  const int around = p[-w - 1] + p[-w] + p[1 - w] + p[-1] + p[1] + p[w - 1] + p[w] + p[w + 1];
  out[y * w + x] = around == 3 || (around == 2 && p[0] != 0) ? 1 : 0;
}

__global__ void diffuse(int w, int h, int d, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  const int z = global_z();
  if (x < 1 || y < 1 || z < 1 || x >= w - 1 || y >= h - 1 || z >= d - 1) return;
  const int at = (z * h + y) * w + x;
  out[at] = in[at - 1] + in[at + 1] + in[at - w] + in[at + w] + in[at - w * h] + in[at + w * h] - 6 * in[at];
}

__global__ void permute(int w, int h, int d, const float* in, float* out) {
  const int x = global_x();
  const int y = global_y();
  const int z = global_z();
  if (x < w && y < h && z < d) out[(x * h + y) * d + z] = in[(z * h + y) * w + x];
}

__global__ void column_flow(int w, int h, int d, const float* u, const float* v, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w - 1 || y >= h - 1) return;
  float rising = 0;
  for (int at = y * w + x; at < w * h * d; at += w * h) {
    rising += u[at + 1] - u[at] + v[at + w] - v[at];
    out[at] = rising;
  }
}
