// PageRank (Brin and Page, 1998) by the power method, in one pass an iteration.
//
// The matrix holds the edges' own weights, so that an unweighted graph stores no values, and multiplies each
// rank over its vertex's total weight. Two sets of vectors take turns. How far a step moves the ranks is the
// true residual of those it started from, and they are the result.
#include <cmath>
#include <numeric>

#include "core/csr.hpp"
#include "core/element.hpp"
#include "core/graph.hpp"
#include "core/groups.hpp"
#include "core/storage.hpp"
#include "iterate/converge.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace pagerank {
namespace {

template <class T>
struct State : Record {
  T damping;
  T even;                  ///< One over the number of vertices.
  const T* jump;           ///< Null for `even`.
  const T* from_dangling;  ///< The same.
  T dangling_rank = 0;
  bool started = false;
};

template <class T>
struct Surf {
  static constexpr int sums = 2;

  template <class Touch>
  WARPFIT_KERNEL void reads(Touch touch) const {
    touch(old_ranks);
    touch(per_weight);
  }

  WARPFIT_KERNEL void row(const State<T>& state, std::uint32_t i, T product, double* sum) const {
    const T old = state.started ? old_ranks[i] : 0;
    const T inverse = per_weight[i];
    const T jump = state.jump != nullptr ? state.jump[i] : state.even;
    const T dangling = state.from_dangling != nullptr ? state.from_dangling[i] : state.even;
    const T rank = state.started ? state.damping * (product + state.dangling_rank * dangling) +
                                       (1 - state.damping) * jump
                                 : jump;
    ranks[i] = rank;
    shares[i] = rank * inverse;
    sum[0] += std::abs(rank - old);
    sum[1] += inverse == 0 ? rank : 0;
  }

  /// Each step shrinks the residual by the damping at least, until rounding rules.
  WARPFIT_KERNEL bool finish(State<T>& state, const double* totals) const {
    state.dangling_rank = static_cast<T>(totals[1]);
    if (!state.started) return state.started = true;
    const bool stalled = state.iterations > 0 && totals[0] >= state.residual;
    state.residual = totals[0];
    state.note(state.residual);
    if (!std::isfinite(state.residual)) return state.end(Ending::not_finite);
    if (state.residual <= state.tolerance) return state.end(Ending::converged);
    if (state.iterations >= state.most_iterations) return state.end(Ending::limit);
    return !stalled || state.end(Ending::stalled);
  }

  const T* per_weight;  ///< One over the weight of the edges out, or zero where that is none.
  const T* old_ranks;
  T* ranks;
  T* shares;
};

template <class T>
Span<const T> on_side(const T* data, std::int64_t size) {
  return {data, static_cast<std::size_t>(size), side_memory};
}

/// The matrix whose entry (v, u) is the weight of the edges from u to v.
template <class T>
class Links {
 public:
  Links(Stream stream, const GraphView& graph)
      : converter_{stream, {}}, edges_(validated_edges(stream, graph)) {
    edges_.is_terminal = nullptr;
    view = graph.weights.size > 0 ? weighted(graph.weights) : unweighted();
  }

  MatrixView unweighted() {
    edges_.keeps_loops = true;
    const Neighbours& in = in_.emplace(converter_.stream, edges_, Neighbours::Way::in);
    return csr(edges_.vertices, edges_.vertices, on_side(in.offsets, edges_.vertices + 1),
               on_side(in.list, in.count()), on_side(ones(in.count()), in.count()));
  }

  MatrixView weighted(Array given) {
    const Stream stream = converter_.stream;
    const EdgesView edges = edges_;
    if (std::cmp_not_equal(given.size, edges.count)) {
      throw InputError("the graph has " + std::to_string(edges.count) + " edges and " +
                       std::to_string(given.size) + " weights");
    }
    const auto* weights = static_cast<const T*>(converter_.values(given, element_type<T>()));
    if (const auto wrong = find_first(stream, edges.count, [=] WARPFIT_KERNEL(std::int64_t i) {
          return !std::isfinite(weights[i]) || weights[i] < 0;
        })) {
      throw InputError("edge " + std::to_string(*wrong) + ", counted from 0, weighs " +
                       std::to_string(read(stream, weights + *wrong)) +
                       ", but PageRank needs finite weights of at least 0");
    }
#ifndef __CUDACC__
    const std::int64_t arcs = (edges.undirected ? 2 : 1) * edges.count;
    const Groups<T> in{edges.vertices, converter_.allocate<std::int64_t>(edges.vertices + 1),
                       converter_.allocate<std::uint32_t>(arcs), converter_.allocate<T>(arcs)};
    in.fill({edges.count, edges.to, edges.from, edges.undirected}, weights);
    in.sort(edges.vertices);
    for_each(stream, edges.undirected ? edges.vertices : 0, [=](std::int64_t vertex) {
      for (std::int64_t i = in.offsets[vertex]; i < in.offsets[vertex + 1]; ++i) {
        if (in.members[i] == vertex) in.payloads[i] /= 2;  // A loop is listed from both its ends.
      }
    });
    return csr(edges.vertices, edges.vertices, on_side(in.offsets, edges.vertices + 1),
               on_side(in.members, arcs), on_side(in.payloads, arcs));
#else
    if (!edges.undirected) {
      return coo(edges.vertices, edges.vertices, on_side(edges.to, edges.count),
                 on_side(edges.from, edges.count), on_side(weights, edges.count));
    }
    const std::int64_t arcs = 2 * edges.count;
    auto* heads = converter_.allocate<std::uint32_t>(arcs);
    auto* tails = converter_.allocate<std::uint32_t>(arcs);
    T* values = converter_.allocate<T>(arcs);
    for_each(stream, arcs, [=] WARPFIT_KERNEL(std::int64_t i) {
      const bool back = i >= edges.count;
      const std::int64_t edge = back ? i - edges.count : i;
      heads[i] = (back ? edges.from : edges.to)[edge];
      tails[i] = (back ? edges.to : edges.from)[edge];
      values[i] = back && heads[i] == tails[i] ? 0 : weights[edge];
    });
    return coo(edges.vertices, edges.vertices, on_side(heads, arcs), on_side(tails, arcs),
               on_side(values, arcs));
#endif
  }

  /// The totals are added in a fixed order: on the GPU, by a product with the transpose.
  void invert_totals(T* per_weight) {
    const Stream stream = converter_.stream;
    const std::int64_t vertices = edges_.vertices;
#ifdef __CUDACC__
    const SpmvPlan<T> out(edges_.undirected ? view : transposed(view),
                          {.backend = Backend::cuda, .stream = stream, .products = 1});
    out.multiply(on_side(ones(vertices), vertices), Span<T>(per_weight, vertices, side_memory),
                 {.stream = stream});
#else
    Storage<double> totals(vertices, 0);
    const auto* tails = static_cast<const std::uint32_t*>(view.column_indices.data);
    for (std::size_t i = 0; i < view.values.size; ++i)
      totals[tails[i]] += static_cast<const T*>(view.values.data)[i];
    std::ranges::copy(totals, per_weight);
#endif
    const auto wrong = find_first(stream, vertices, [=] WARPFIT_KERNEL(std::int64_t i) {
      if (per_weight[i] == 0) return false;
      per_weight[i] = 1 / per_weight[i];
      return per_weight[i] < std::numeric_limits<T>::min() / std::numeric_limits<T>::epsilon() ||
             std::isinf(per_weight[i]);
    });
    if (wrong)
      throw LimitError("the weights out of vertex " + std::to_string(*wrong) +
                       ", counted from 0, are too large or too small: scale them");
  }

  const T* ones(std::int64_t count) {
    T* all = converter_.allocate<T>(count);
    for_each(converter_.stream, count, [=] WARPFIT_KERNEL(std::int64_t i) { all[i] = 1; });
    return all;
  }

  MatrixView view;

 private:
  Converter converter_;
  Edges edges_;
  std::optional<Neighbours> in_;
};

template <class T>
class PageRank final : public Method<T, PageRankRun> {
 public:
  PageRank(Links<T> links, const PageRankOptions& options)
      : vertices_(links.view.rows),
        v_(5, vertices_),
        loop_({options.stream, options.candidate}, two_iterations(links.view), two_iterations(links.view)) {
    links.invert_totals(v_[4]);
    fill(options.stream, shares(1), 0, vertices_ * sizeof(T));
    finish(options.stream);
  }

  Convergence run(Span<T> result, const PageRankRun& run) override {
    if (vertices_ == 0) return {};
    Converter converter{run.stream, {}};
    const T* jump = distribution(converter, run.personalization, "personalization");
    const T* from_dangling =
        run.dangling.size > 0 ? distribution(converter, run.dangling, "dangling weights") : jump;
    State<T> state{watch_.record(run.stopping, defaults, 100'000), static_cast<T>(run.damping),
                   static_cast<T>(1.0 / vertices_), jump, from_dangling};
    Convergence convergence = watch_.run(loop_, state, run.stopping, run.stream);
    convergence = judged(std::move(convergence), state.ending, run.stopping, defaults);
    copy(run.stream, result.data, ranks((state.iterations + 1) % 2), vertices_ * sizeof(T));
    finish(run.stream);
    return convergence;
  }

  [[nodiscard]] const Explanation& explain() const override { return loop_.explain(); }

 private:
  static constexpr Tolerances defaults = pagerank_tolerances<T>;

  [[nodiscard]] T* ranks(int turn) const { return v_[turn]; }
  [[nodiscard]] T* shares(int turn) const { return v_[2 + turn]; }

  [[nodiscard]] Lap<Pass<T, Surf<T>, 1>, Pass<T, Surf<T>, 1>> two_iterations(const MatrixView& links) const {
    return lap(2, over_product<T>(links, shares(1), Surf<T>{v_[4], ranks(1), ranks(0), shares(0)}),
               over_product<T>(links, shares(0), Surf<T>{v_[4], ranks(0), ranks(1), shares(1)}));
  }

  static const T* distribution(Converter& converter, Array given, const std::string& name) {
    if (given.size == 0) return nullptr;
    const std::vector<double> chances = normalized(given, name, converter.stream);
    const void* converted = converter.values(chances, element_type<T>());
    T* own = converter.allocate<T>(given.size);
    copy(converter.stream, own, converted, given.size * sizeof(T));
    finish(converter.stream);
    return own;
  }

  std::int64_t vertices_;
  VectorSet<T> v_;
  Loop<State<T>> loop_;
  Watch watch_;
};

}  // namespace
}  // namespace pagerank

template <class T>
std::unique_ptr<Method<T, PageRankRun>> plan_pagerank(const GraphView& graph,
                                                      const PageRankOptions& options) {
  return std::make_unique<pagerank::PageRank<T>>(pagerank::Links<T>(options.stream, graph), options);
}

#ifndef __CUDACC__
void with_pagerank_lap(const GraphView& graph, ElementType type, Stream stream,
                       const std::function<void(const LapShape&)>& take) {
  with_real_type(type, [&]<class T>(T) {
    const pagerank::Links<T> links(stream, graph);
    const auto pass = over_product<T>(links.view, nullptr, pagerank::Surf<T>{});
    take(lap(2, pass, pass).shape());
  });
}
#endif

template std::unique_ptr<Method<float, PageRankRun>> plan_pagerank(const GraphView&, const PageRankOptions&);
template std::unique_ptr<Method<double, PageRankRun>> plan_pagerank(const GraphView&, const PageRankOptions&);

}  // namespace warpfit::WARPFIT_SIDE
