#include "apsp/candidates.hpp"

#include "apsp/sides.hpp"

namespace warpfit::apsp {

Candidates offered(const Problem& problem) {
  Candidates candidates;
  if (problem.profile.backend == Backend::cpu) {
    // Searches from each source.
    on_cpu::offer_relax(problem, candidates);
    on_cpu::offer_bits(problem, candidates);

    // Cubic methods.
    on_cpu::offer_dense(problem, candidates);

    // Elimination comes last, as it weighs the time of its ordering against the others' prices.
    on_cpu::offer_eliminate(problem, candidates);

    return candidates;
  }
  // Searches from each source.
  on_gpu::offer_relax(problem, candidates);
  on_gpu::offer_bits(problem, candidates);

  // Cubic methods.
  WARPFIT_IN(Memory::device, offer_dense)(problem, candidates);

  // Elimination.
  on_gpu::offer_eliminate(problem, candidates);

  return candidates;
}

}  // namespace warpfit::apsp
