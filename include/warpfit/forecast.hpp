// What a GPU that is not there would do: the plan that it would choose, its time, and its memory. The input
// is validated and looked at on the CPU. Nothing is built or run, and CUDA is neither started nor needed.
//
// Each takes a plan's own options, of which it ignores the back end and `planning`, and throws what the plan
// would. A profile of a CPU is an InputError.
#pragma once

#include "warpfit/apsp.hpp"
#include "warpfit/bfs.hpp"
#include "warpfit/calibration.hpp"
#include "warpfit/chain.hpp"
#include "warpfit/iterate.hpp"
#include "warpfit/spmv.hpp"

namespace warpfit {

struct Forecast {
  Explanation explanation;  ///< Its `bytes` are an estimate of what the plan would hold.
  double peak_bytes = 0;    ///< The most at one time, from planning to a run with its vectors or its answer.
  double available_bytes = 0;  ///< The card's memory, less what CUDA takes for itself.

  [[nodiscard]] bool fits() const { return peak_bytes <= available_bytes; }
};

/// `type` stands for the plan's T.
Forecast forecast_spmv(const DeviceProfile& card, const MatrixView& matrix,
                       ElementType type = ElementType::f64, const SpmvOptions& options = {});
Forecast forecast_cg(const DeviceProfile& card, const MatrixView& matrix, ElementType type = ElementType::f64,
                     const CgOptions& options = {});
Forecast forecast_pagerank(const DeviceProfile& card, const GraphView& graph,
                           ElementType type = ElementType::f64, const PageRankOptions& options = {});

Forecast forecast_bfs(const DeviceProfile& card, const GraphView& graph, const BfsOptions& options = {});

/// An answer that does not fit is taken to be handed over in blocks, and the layout says so.
Forecast forecast_apsp(const DeviceProfile& card, const GraphView& graph, const ApspOptions& options = {});

/// Long chains would run on the card's host, for which this CPU stands.
Forecast forecast_chain(const DeviceProfile& card, Array dimensions, Array offsets,
                        const ChainOptions& options = {});

}  // namespace warpfit
