// Searches on the CPU share nothing but the graph: each thread has a worker, which holds its scratch.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <vector>

#include "apsp/method.hpp"

namespace warpfit::on_cpu {

/// The threads that `tasks` can keep busy and the budget can give `bytes` each. It may be 0.
inline int threads_within(const apsp::Problem& problem, std::int64_t tasks, double bytes) {
  return static_cast<int>(std::min({static_cast<double>(problem.profile.multiprocessors),
                                    static_cast<double>(tasks), problem.budget_bytes / (bytes + 1)}));
}

/// Calls `f(worker, task)` for each task, and passes on the first exception.
template <class Worker, class F>
void share_out(std::vector<Worker>& workers, std::int64_t tasks, F f) {
  std::atomic<std::int64_t> next = 0;
  std::exception_ptr failure;
#pragma omp parallel if (tasks > 1 && workers.size() > 1)
  if (const auto thread = static_cast<std::size_t>(omp_get_thread_num()); thread < workers.size()) {
    try {
      for (std::int64_t task = next++; task < tasks; task = next++) f(workers[thread], task);
    } catch (...) {
#pragma omp critical
      failure = failure ? failure : std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace warpfit::on_cpu
