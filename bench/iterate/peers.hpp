// The same methods on cuSPARSE and cuBLAS in f64, captured in a graph, with their scalars on the device.
#pragma once

#include <span>
#include <string>

#include "gpu/gpu.hpp"
#include "inputs/csr.hpp"

namespace warpfit::bench {

/// A peer's residual is compared with warpfit's after so many.
inline constexpr int checked_iterations = 6;

struct PeerTime {
  std::string name;  ///< Of the fastest product.
  double us;         ///< Of an iteration, with no test for the end.
};

/// Each throws if the peer's own residual is not `expected`.
PeerTime time_peer_cg(const Gpu& gpu, const Csr& matrix, std::span<const double> b, bool jacobi,
                      double expected);
PeerTime time_peer_pagerank(const Gpu& gpu, const Csr& links, double damping, double expected);

}  // namespace warpfit::bench
