#include "apsp/candidates.hpp"

namespace warpfit::apsp {

Candidates offered(const Problem& problem) {
  Candidates candidates;
  if (problem.profile.backend == Backend::cpu) {
    // Searches from each source.
    on_cpu::offer_relax(problem, candidates);
    on_cpu::offer_bits(problem, candidates);

    // Elimination.

    // Cubic methods.
    on_cpu::offer_dense(problem, candidates);

    return candidates;
  }
#ifdef WARPFIT_HAS_CUDA
  // Searches from each source.
  on_gpu::offer_relax(problem, candidates);
  on_gpu::offer_bits(problem, candidates);

  // Elimination.

  // Cubic methods.
  on_gpu::offer_dense(problem, candidates);

#endif
  return candidates;
}

}  // namespace warpfit::apsp
