#include "apsp/candidates.hpp"

namespace warpfit::apsp {

Candidates offered(const Problem& problem) {
  Candidates candidates;
  if (problem.profile.backend == Backend::cpu) {
    // Searches from each source.

    // Elimination.

    // Cubic methods.
    on_cpu::offer_dense(problem, candidates);

    return candidates;
  }
#ifdef WARPFIT_HAS_CUDA
  // Searches from each source.

  // Elimination.

  // Cubic methods.
  on_gpu::offer_dense(problem, candidates);

#endif
  return candidates;
}

}  // namespace warpfit::apsp
