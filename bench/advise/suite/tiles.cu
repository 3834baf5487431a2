// The block's side is a macro.
#define TILE 16

__global__ void tiled_chebyshev(int n, const float* a, const float* b, float* out) {
  __shared__ float left[TILE][TILE];
  __shared__ float right[TILE][TILE];
  const int x = blockIdx.x * TILE + threadIdx.x;
  const int y = blockIdx.y * TILE + threadIdx.y;
  float most = 0;
  for (int start = 0; start < n; start += TILE) {
    left[threadIdx.y][threadIdx.x] = y < n && start + threadIdx.x < n ? a[y * n + start + threadIdx.x] : 0;
    right[threadIdx.y][threadIdx.x] = x < n && start + threadIdx.y < n ? b[(start + threadIdx.y) * n + x] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; ++k) most = fmaxf(most, fabsf(left[threadIdx.y][k] - right[k][threadIdx.x]));
    __syncthreads();
  }
  if (x < n && y < n) out[y * n + x] = most;
}
