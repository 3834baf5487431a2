#include "iterate/scalars.hpp"

namespace warpfit::bench {
namespace {

__global__ void find_alpha(Scalars* s) {
  s->alpha = s->r_dot_z / s->dot;
  s->minus_alpha = -s->alpha;
}

__global__ void find_beta(Scalars* s, bool is_residual) {
  if (is_residual) s->residual = s->dot;
  s->beta = s->dot / s->r_dot_z;
  s->r_dot_z = s->dot;
}

__global__ void find_jump(Scalars* s, double damping, double vertices) {
  s->alpha = (damping * s->dot + 1 - damping) / vertices;
}

}  // namespace

void queue_alpha(Scalars* scalars, cudaStream_t stream) { find_alpha<<<1, 1, 0, stream>>>(scalars); }
void queue_beta(Scalars* scalars, bool is_residual, cudaStream_t stream) {
  find_beta<<<1, 1, 0, stream>>>(scalars, is_residual);
}
void queue_jump(Scalars* scalars, double damping, double vertices, cudaStream_t stream) {
  find_jump<<<1, 1, 0, stream>>>(scalars, damping, vertices);
}

}  // namespace warpfit::bench
