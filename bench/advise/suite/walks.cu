// Each thread walks a row or a column of a table.
#include "common.cuh"

__global__ void row_maximum(int n, int length, const float* table, float* out) {
  const int row = global_x();
  if (row >= n) return;
  float most = 0;
  for (int k = 0; k < length; ++k) most = fmaxf(most, table[row * length + k]);
  out[row] = most;
}

__global__ void column_maximum(int n, int length, const float* table, float* out) {
  const int column = global_x();
  if (column >= n) return;
  float most = 0;
  for (int k = 0; k < length; ++k) most = fmaxf(most, table[k * n + column]);
  out[column] = most;
}

// The sums stay in memory, as they must when the compiler cannot rule out aliasing.
__global__ void row_error(int n, int length, const float* table, const float* wanted, float* out) {
  const int row = global_x();
  if (row >= n) return;
  for (int k = 0; k < length; ++k) out[row] += fabsf(table[row * length + k] - wanted[k]);
}

__global__ void column_error(int n, int length, const float* table, const float* wanted, float* out) {
  const int column = global_x();
  if (column >= n) return;
  for (int k = 0; k < length; ++k) out[column] += fabsf(table[k * n + column] - wanted[k]);
}

__global__ void smooth_rows(int n, int length, const float* in, float* out) {
  const int row = global_x();
  if (row >= n) return;
  for (int at = row * length + 1; at < (row + 1) * length; ++at) out[at] = 0.9F * out[at - 1] + 0.1F * in[at];
}

__global__ void integrate_columns(int n, int length, const double* in, double* out) {
  const int column = global_x();
  if (column >= n) return;
  for (int k = 1; k < length; ++k) out[k * n + column] = out[(k - 1) * n + column] + in[k * n + column];
}

__global__ void row_cosine(int n, int length, const double* a, const double* b, double* out) {
  const int row = global_x();
  if (row >= n) return;
  double dot = 0;
  double norm = 0;
  for (int k = row * length; k < (row + 1) * length; ++k) {
    dot += a[k] * b[k];
    norm += a[k] * a[k];
  }
  out[row] = dot / sqrt(norm);
}

__global__ void rank_among_earlier(int n, const float* keys, int* out) {
  const int i = global_x();
  if (i >= n) return;
  int rank = 0;
  for (int j = 0; j < i; ++j) rank += keys[j] < keys[i] ? 1 : 0;
  out[i] = rank;
}
