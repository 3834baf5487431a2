#pragma once

#include "model/cluster.hpp"
#include "warpfit/forecast.hpp"

namespace warpfit::apsp {

struct ClusterForecast {
  Forecast rank;  ///< Its prediction is that of the whole run.
  RowJob job;
  ClusterPrediction stages;
};

/// For ranks that write the table if the cluster has a disk, and otherwise sum it up. A link of 0 is the
/// card's.
ClusterForecast forecast_cluster(const DeviceProfile& card, const GraphView& graph, ApspOptions options,
                                 Cluster cluster);

}  // namespace warpfit::apsp
