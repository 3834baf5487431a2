#include <string>

#include "spmv/csr/csr.hpp"
#include "spmv/threads.hpp"

namespace warpfit::on_cpu {

void offer_csr(const Problem& problem, Candidates& candidates) {
  // Longer parts would leave threads idle at the end.
  const auto part_length = static_cast<int>(part_length_for(problem.csr, 1 << 14));
  Work work = problem.vector_work();
  work.bytes += problem.csr_bytes();
  work.instructions = problem.entries() * 4 + problem.rows() * 12;
  for (const int threads : thread_counts(problem.profile)) {
    const CsrShape shape{threads, part_length, part_length};
    candidates.push_back({"csr threads=" + std::to_string(threads), on_threads(work, problem.csr, threads),
                          csr_setup_us(problem), [&problem, shape] { return build_csr(problem, shape); },
                          problem.csr_bytes()});
  }
}

}  // namespace warpfit::on_cpu
