// Each kernel as it is often written (<0>), and after one kind of advice (<1>). See docs/scalar.md.

template <int Advised>
__device__ int warp_in_block() {
  return Advised ? __shfl_sync(~0U, threadIdx.x / 32, 0) : threadIdx.x / 32;
}

// Broadcast the warp's index.

template <int Advised>
__global__ void broadcast_rows(int length, const float* table, float* out) {
  const int row = blockIdx.x * (blockDim.x / 32) + warp_in_block<Advised>();
  float sum = 0;
  for (int i = threadIdx.x % 32; i < length; i += 32) sum += table[row * length + i];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
  if (threadIdx.x % 32 == 0) out[row] = sum;
}

template <int Advised>
__global__ void broadcast_walk(int steps, const float* table, float* out) {
  unsigned at = blockIdx.x * (blockDim.x / 32) + warp_in_block<Advised>();
  float sum = 0;
  for (int step = 0; step < steps; ++step) {
    at = (at ^ at >> 7) * 2654435761U + step;
    sum += table[(at >> 24) * 32 + threadIdx.x % 32];
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

template <int Advised>
__global__ void broadcast_mix(int steps, const unsigned* in, unsigned* out) {
  unsigned key = warp_in_block<Advised>();
  unsigned value = in[blockIdx.x * blockDim.x + threadIdx.x];
  for (int step = 0; step < steps; ++step) {
    key = (key ^ key >> 7) + step;
    value = (value ^ key) + (value >> 3);
  }
  out[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

// Keep a small table that all lanes read at one place in constant memory.

__constant__ float constants[4096];

template <int Advised>
__global__ void constant_filter(int taps, const float* weights, const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int tap = 0; tap < taps; ++tap) sum += (Advised ? constants[tap] : weights[tap]) * in[i + tap];
  out[i] = sum;
}

template <int Advised>
__global__ void constant_polynomial(int taps, const float* weights, const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int tap = 0; tap < taps; ++tap) sum = sum * in[i] + (Advised ? constants[tap] : weights[tap]);
  out[i] = sum;
}

// Compute on the host what follows from the arguments alone.

template <int Advised>
__global__ void hoist_decay(float rate, float step, const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] * (Advised ? rate : expf(-rate / step) / sqrtf(step));
}

template <int Advised>
__global__ void hoist_power(double rate, double step, const double* in, double* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] * (Advised ? rate : pow(rate, step));
}

template <int Advised>
__global__ void hoist_quotient(float rate, float step, const float* in, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i] * (Advised ? rate : rate / step);
}

// Let one lane do the uniform work, and pass the result round.

template <int Advised>
__global__ void leader_power(const double* rates, const double* in, double* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  double factor = 0;
  if (!Advised || threadIdx.x % 32 == 0) factor = pow(rates[blockIdx.x], 1.7);
  out[i] = in[i] * (Advised ? __shfl_sync(~0U, factor, 0) : factor);
}
