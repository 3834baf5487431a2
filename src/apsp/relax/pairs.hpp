// Collects the pairs that searches on the GPU leave in any order, and brings them to the host as CSR.
#pragma once

#include <functional>

#include "apsp/method.hpp"

namespace warpfit::on_gpu {

/// A search writes its size, takes its place by adding that to the total, and writes the pairs that have
/// room.
struct Pairs {
  std::int64_t* sizes;  ///< Of each row, and then the total.
  std::int64_t room;
  std::uint32_t* rows;
  std::uint32_t* vertices;
  void* distances;
};

class PairCollector {
 public:
  using Launch = std::function<void(const apsp::Block&, Pairs)>;

  PairCollector(const apsp::Features& graph, double pairs_per_row, Launch launch)
      : graph_(graph), pairs_per_row_(pairs_per_row), launch_(std::move(launch)) {}

  /// If the pairs are far more than those of the last block, the searches run again with enough room.
  apsp::Reached operator()(const apsp::Block& block);

 private:
  apsp::Features graph_;
  double pairs_per_row_;
  Launch launch_;
};

}  // namespace warpfit::on_gpu
