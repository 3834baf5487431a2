// The cubic methods as candidates. They find all rows at once, so they keep the matrix for a run's later
// blocks.
#include <memory>

#include "apsp/dense/cubic.hpp"
#include "apsp/method.hpp"
#include "core/element.hpp"
#include "core/side.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

template <class T>
void copy_rows(const T* matrix, std::int64_t n, const apsp::Block& block) {
  constexpr std::int64_t piece = 16 * warp_size;
  const std::int64_t pieces = divide_up(n, piece);
  const apsp::Rows rows = block.rows;
  const std::uint32_t* sources = block.sources;
  for_each_warp(block.stream, block.count * pieces, [=] WARPFIT_KERNEL(std::int64_t task) {
    const std::int64_t index = task / pieces;
    const T* from = matrix + sources[index] * n;
    const std::int64_t end = std::min(n, (task % pieces + 1) * piece);
    rows.with_type<T>([&](auto zero) {
      using Answer = decltype(zero);
      Answer* to = rows.row<Answer>(index);
      for (std::int64_t left = task % pieces * piece; left < end; left += warp_size) {
        each_lane([&](int lane) {
          if (left + lane < end) to[left + lane] = apsp::as_answer<Answer>(from[left + lane]);
        });
      }
    });
  });
}

template <class T>
class Dense {
 public:
  Dense(const apsp::Graph& graph, const apsp::Cubic& method) : graph_(graph), method_(method) {}

  void fill(const apsp::Block& block) {
    const std::int64_t n = graph_.vertices;
    if (block.whole && block.rows.type == graph_.type) {
      return solve(block.stream,
                   {block.rows.row<T>(0), n, block.rows.pitch, graph_.symmetric, unreachable<T>});
    }
    if (kept_.bytes() == 0) kept_ = Buffer(n * n * sizeof(T), side_memory);
    if (block.starts_run) solve(block.stream, {kept_.as<T>().data, n, n, graph_.symmetric});
    copy_rows(kept_.as<T>().data, n, block);
  }

 private:
  void solve(Stream stream, apsp::Square<T> matrix) const {
    graph_.write_matrix(matrix.entries, matrix.stride, stream);
    close(stream, matrix, method_);
  }

  const apsp::Graph& graph_;
  apsp::Cubic method_;
  Buffer kept_;  ///< Allocated when a run first cannot work in the answer itself.
};

apsp::Method method_of(const apsp::Graph& graph, const apsp::Cubic& cubic, std::size_t bytes) {
  apsp::Method method{
      .description = graph.symmetric ? "the upper half of the matrix, in tiles" : "the matrix, in tiles",
      .bytes = bytes};
  apsp::with_distance_type(graph.type, [&](auto zero) {
    method.fill = [dense = std::make_shared<Dense<decltype(zero)>>(graph, cubic)](const apsp::Block& block) {
      dense->fill(block);
    };
  });
  return method;
}

}  // namespace

void offer_dense(const apsp::Problem& problem, apsp::Candidates& candidates) {
  const apsp::Graph& graph = problem.graph;
  const apsp::DenseShape shape{graph.vertices, graph.type, graph.symmetric,
                               std::min(graph.distance_bound, problem.limit) < apsp::no_arc<std::uint16_t>};
  const double matrix_bytes = static_cast<double>(graph.vertices) * graph.vertices * bytes_of(graph.type);
  const bool in_place = problem.rows == graph.vertices && problem.block_type == graph.type;
  const double copied_bytes =
      in_place ? 0
               : 1.0 * problem.rows * graph.vertices * (bytes_of(graph.type) + bytes_of(problem.block_type));
  for (const apsp::Cubic& cubic : apsp::cubic_methods(problem.profile, shape)) {
    const double bytes = matrix_bytes + apsp::panels_bytes(shape, cubic);
    if (bytes > problem.budget_bytes) continue;
    Work work = apsp::work_of(problem.profile, shape, cubic);
    work.other_us += streaming_us(problem.profile, 1.7 * copied_bytes, 0);
    candidates.push_back(
        {cubic.name(graph.type), work, 0,
         [&graph, cubic, bytes] { return method_of(graph, cubic, static_cast<std::size_t>(bytes)); }, bytes});
  }
}

}  // namespace warpfit::WARPFIT_SIDE
