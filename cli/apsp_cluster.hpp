// `warpfit apsp --card CARD --gpus N`: what a launch on many GPUs would take.
#pragma once

#include "summary.hpp"
#include "warpfit/apsp.hpp"

namespace warpfit::cli {

/// The rates are bytes a second. 0 is an option that was not given.
struct ClusterOptions {
  std::int64_t gpus = 0;
  std::size_t link = 0;
  std::size_t network = 0;
  std::size_t disk = 0;
};

void add_cluster_options(Grammar& grammar, ClusterOptions& options);

void check_cluster_options(const ClusterOptions& options, const CommonOptions& common, bool lists_pairs);

void add_cluster_forecast(const DeviceProfile& card, const GraphView& graph, const ApspOptions& plan,
                          const ClusterOptions& options, Summary& summary);

}  // namespace warpfit::cli
