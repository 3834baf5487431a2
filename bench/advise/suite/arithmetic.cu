// Kernels that compute more than they move.
#include "common.cuh"

__global__ void call_price(int n, const float* spot, const float* strike, const float* years, float* out) {
  const int i = global_x();
  if (i >= n) return;
  const float spread = 0.3F * sqrtf(years[i]);
  const float d = (logf(spot[i] / strike[i]) + 0.065F * years[i]) / spread;
  out[i] = spot[i] * normcdff(d) - strike[i] * expf(-0.02F * years[i]) * normcdff(d - spread);
}

__global__ void kepler(int n, const double* mean, double* out) {
  const int i = global_x();
  if (i >= n) return;
  double angle = mean[i];
  for (int step = 0; step < 3; ++step) angle -= (angle - 0.4 * sin(angle) - mean[i]) / (1 - 0.4 * cos(angle));
  out[i] = angle;
}

__global__ void softplus(int n, float* values) {
  if (const int i = global_x(); i < n) values[i] = log1pf(expf(-values[i]));
}

__global__ void hash_rounds(int n, int rounds, unsigned* out) {
  const int i = global_x();
  if (i >= n) return;
  unsigned state = i;
  for (int r = 0; r < rounds; ++r) state = (state ^ (state >> 15)) * 0x2c1b3c6dU + r;
  out[i] = state;
}

__global__ void gravity(int n, int sources, const float4* bodies, float* out) {
  const int i = global_x();
  if (i >= n) return;
  const float4 own = bodies[i];
  float potential = 0;
  for (int j = 0; j < sources; ++j) {
    const float4 other = bodies[j];
    const float dx = other.x - own.x;
    const float dy = other.y - own.y;
    potential += other.w * rsqrtf(dx * dx + dy * dy + 0.01F);
  }
  out[i] = potential;
}

template <int states>
__global__ void oscillators(int n, int steps, const float* in, float* out) {
  const int i = global_x();
  if (i >= n) return;
  float x[states];
#pragma unroll
  for (int s = 0; s < states; ++s) x[s] = in[s * n + i];
  for (int step = 0; step < steps; ++step) {
#pragma unroll
    for (int s = 0; s < states; ++s) x[s] = 0.5F * x[s] + 0.25F * x[(s + 7) % states];
  }
#pragma unroll
  for (int s = 0; s < states; ++s) out[s * n + i] = x[s];
}
template __global__ void oscillators<24>(int, int, const float*, float*);
template __global__ void oscillators<72>(int, int, const float*, float*);

__global__ void julia(int w, int h, int* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  float re = 3.0F * x / w - 1.5F;
  float im = 2.0F * y / h - 1;
  int step = 0;
  for (; step < 48 && re * re + im * im < 4; ++step) {
    const float next = re * re - im * im - 0.8F;
    im = 2 * re * im + 0.156F;
    re = next;
  }
  out[y * w + x] = step;
}

__global__ void ripples(int w, int h, int sources, const float* phases, float* out) {
  const int x = global_x();
  const int y = global_y();
  if (x >= w || y >= h) return;
  float height = 0;
  for (int s = 0; s < sources; ++s) height += __sinf(phases[s] + 0.01F * (x * s + y));
  out[y * w + x] = height;
}
