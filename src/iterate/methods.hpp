// The door from the plans, which are compiled once, to the methods of each side.
#pragma once

#include <memory>

#include "iterate/pass.hpp"
#include "warpfit/iterate.hpp"

namespace warpfit {

/// `Run` is all that one call brings. Its arrays have the right lengths.
template <class T, class Run>
class Method {
 public:
  virtual ~Method() = default;
  virtual Convergence run(Span<T> result, const Run& run) = 0;
  [[nodiscard]] virtual const Explanation& explain() const = 0;
};

template <class T>
struct CgRequest : CgRun<T> {
  Span<const T> b;
};

namespace on_cpu {
template <class T>
std::unique_ptr<Method<T, CgRequest<T>>> plan_cg(const MatrixView& matrix, const CgOptions& options);
template <class T>
std::unique_ptr<Method<T, PageRankRun>> plan_pagerank(const GraphView& graph, const PageRankOptions& options);

/// For forecasts: the laps of a resident kernel and of a graph, with no vectors.
std::pair<LapShape, LapShape> cg_laps(const MatrixView& matrix, ElementType type);

/// Validates the graph. The lap's matrix lasts until `take` returns.
void with_pagerank_lap(const GraphView& graph, ElementType type, Stream stream,
                       const std::function<void(const LapShape&)>& take);
}  // namespace on_cpu

namespace on_gpu {
template <class T>
std::unique_ptr<Method<T, CgRequest<T>>> plan_cg(const MatrixView& matrix, const CgOptions& options);
template <class T>
std::unique_ptr<Method<T, PageRankRun>> plan_pagerank(const GraphView& graph, const PageRankOptions& options);
}  // namespace on_gpu

}  // namespace warpfit
