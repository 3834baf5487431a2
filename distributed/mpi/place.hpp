// How the ranks on one machine divide its cores, GPUs and memory.
#pragma once

#include <cstddef>

#include "mpi/ranks.hpp"
#include "warpfit/device.hpp"

namespace warpfit::distributed {

/// Collective. Takes this rank's threads and, for `Backend::cuda`, its GPU. Returns its budget in bytes.
std::size_t take_place(Ranks& ranks, Backend backend);

/// While it lives, OpenMP offers as many threads as it would to a process that no launcher had bound.
class UnboundThreads {
 public:
  UnboundThreads();
  UnboundThreads(const UnboundThreads&) = delete;
  ~UnboundThreads();

 private:
  int bound_;
};

}  // namespace warpfit::distributed
