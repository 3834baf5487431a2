// The peers' arithmetic on single numbers in device memory.
#pragma once

#include <cuda_runtime_api.h>

namespace warpfit::bench {

struct Scalars {
  double one = 1;
  double minus_one = -1;
  double dot = 0;  ///< The latest.
  double r_dot_z = 1;
  double alpha = 0;
  double minus_alpha = 0;
  double beta = 0;
  double residual = 0;
};

void queue_alpha(Scalars* scalars, cudaStream_t stream);

/// With no preconditioner, the dot product is also the squared residual.
void queue_beta(Scalars* scalars, bool is_residual, cudaStream_t stream);

/// Makes alpha what each vertex gets from jumps and from dangling vertices.
void queue_jump(Scalars* scalars, double damping, double vertices, cudaStream_t stream);

}  // namespace warpfit::bench
