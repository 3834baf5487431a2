// The door from the plan, which is compiled once, to the search of each side.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "warpfit/bfs.hpp"

namespace warpfit {

struct BfsRequest {
  std::span<const std::uint32_t> sources;  ///< In host memory, ascending, with no repeats.
  std::uint32_t* levels;                   ///< In the side's memory.
  std::uint32_t* parents;                  ///< The same, or null.
  std::uint32_t depth_limit;
  Stream stream;
};

/// `search` may be called from several threads at once.
class Searcher {
 public:
  virtual ~Searcher() = default;
  virtual void search(const BfsRequest& request) = 0;
};

namespace on_cpu {
std::unique_ptr<Searcher> plan_search(const GraphView& graph, const BfsOptions& options,
                                      Explanation& explanation);
}

namespace on_gpu {
std::unique_ptr<Searcher> plan_search(const GraphView& graph, const BfsOptions& options,
                                      Explanation& explanation);
}

}  // namespace warpfit
