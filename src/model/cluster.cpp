#include "model/cluster.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace warpfit {

ClusterPrediction predict(const Cluster& cluster, const RowJob& job) {
  ClusterPrediction result;
  result.rank_rows =
      std::min(job.rows, divide_up(divide_up(job.rows, job.block_rows), cluster.gpus) * job.block_rows);
  const auto rank_rows = static_cast<double>(result.rank_rows);
  const double share = job.divides && job.rows > 0 ? rank_rows / static_cast<double>(job.rows) : 1;
  result.compute = {share * job.one_gpu.low_us, share * job.one_gpu.high_us, job.one_gpu.limit};

  // A long broadcast is a scatter and a gather, each of which passes the other ranks' parts through one rank.
  const double others = 1 - 1 / static_cast<double>(cluster.gpus);
  result.broadcast_us = 2 * others * job.input_bytes / cluster.network_bytes_per_us;

  result.transfers = {{"link", rank_rows * job.row_bytes / cluster.link_bytes_per_us},
                      {"network", rank_rows * job.row_bytes / cluster.network_bytes_per_us}};
  if (cluster.disk_bytes_per_us > 0)
    result.transfers.push_back(
        {"disk", static_cast<double>(job.rows) * job.row_bytes / cluster.disk_bytes_per_us});
  const Stage slowest = std::ranges::max(result.transfers, {}, &Stage::us);
  result.run = {std::max(result.compute.low_us, slowest.us), std::max(result.compute.high_us, slowest.us),
                result.compute.middle_us() >= slowest.us ? "the GPUs" : "the " + slowest.name};
  return result;
}

}  // namespace warpfit
