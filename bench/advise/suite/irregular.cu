// Addresses or control that depend on the data.
#include "common.cuh"

__global__ void gather(int n, const int* indices, const float* table, float* out) {
  if (const int i = global_x(); i < n) out[i] = table[indices[i]];
}

__global__ void histogram(int n, const int* keys, int* counts) {
  if (const int i = global_x(); i < n) atomicAdd(&counts[keys[i]], 1);
}

__global__ void ragged_sum(int n, int pitch, const int* lengths, const int* columns, const float* x,
                           float* out) {
  const int row = global_x();
  if (row >= n) return;
  float sum = 0;
  for (int k = 0; k < lengths[row]; ++k) sum += x[columns[row * pitch + k]];
  out[row] = sum;
}

__global__ void springs(int n, const int* neighbours, const float* position, float* force) {
  const int i = global_x();
  if (i >= n) return;
  float total[3] = {};
  for (int k = 0; k < 6; ++k) {
    const int other = (i + neighbours[k * n + i]) % n;
    float gap[3];
    for (int c = 0; c < 3; ++c) gap[c] = position[c * n + other] - position[c * n + i];
    const float pull = 1 - 1 / sqrtf(gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] + 1);
    for (int c = 0; c < 3; ++c) total[c] += pull * gap[c];
  }
  for (int c = 0; c < 3; ++c) force[c * n + i] = total[c];
}

__global__ void bisect(int n, int length, const int* sorted, const int* keys, int* out) {
  const int i = global_x();
  if (i >= n) return;
  int low = 0;
  for (int high = length; low < high;) {
    const int middle = (low + high) / 2;
    sorted[middle] < keys[i] ? low = middle + 1 : high = middle;
  }
  out[i] = low;
}

__global__ void collatz(int n, const int* starts, int* out) {
  const int i = global_x();
  if (i >= n) return;
  int steps = 0;
  for (int value = starts[i]; value > 1; ++steps) value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  out[i] = steps;
}

__global__ void embed(int w, int h, const int* words, const float* table, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x < w && y < h) out[y * w + x] = table[words[y] * w + x];
}
