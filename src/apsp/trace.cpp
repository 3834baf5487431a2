// Predecessors from finished distances, whatever method found them.
//
// A vertex takes the in-arc that gives its distance. To rule out loops, that arc must come from a nearer
// vertex, or from one as near that was traced in an earlier round. So one round does, unless weights are zero
// or too small to change a sum. Rounding can leave a vertex with no such arc, and its row is then given up.
#include <utility>

#include "apsp/parts.hpp"
#include "apsp/sides.hpp"

namespace warpfit::WARPFIT_SIDE {
namespace {

/// Each round passes over the rows that are still open. After so many, a search of the row is cheaper.
constexpr std::uint8_t most_rounds = 48;

constexpr std::uint8_t untraced = UINT8_MAX;

template <class T>
struct TraceRound {
  using Sum = apsp::Wide<T>;

  apsp::Tracing job;
  apsp::Arcs in;
  bool narrow_weights;  ///< They are i32, whatever T is.
  std::uint8_t round;
  std::uint8_t* last_open;  ///< For each row, the last round that left a vertex untraced.

  [[nodiscard]] WARPFIT_KERNEL Sum weight(std::int64_t arc) const {
    if (narrow_weights) return static_cast<const std::int32_t*>(in.weights)[arc];
    return static_cast<const T*>(in.weights)[arc];
  }

  /// A mark that is being set in this round is `untraced` or `round`, and neither is less than `round`.
  [[nodiscard]] WARPFIT_KERNEL std::uint32_t choose(std::int64_t row, std::int64_t vertex) const {
    const T* distance = job.rows.row<T>(row);
    const std::uint8_t* marks = job.marks + row * job.rows.pitch;
    Sum least = unreachable<Sum>;
    Sum least_allowed = unreachable<Sum>;
    std::uint32_t chosen = no_predecessor;
    for (std::int64_t arc = in.offsets[vertex]; arc < in.offsets[vertex + 1]; ++arc) {
      const std::uint32_t from = in.neighbours[arc];
      if (distance[from] == unreachable<T>) continue;
      const Sum sum = distance[from] + weight(arc);
      least = std::min(least, sum);
      if (sum >= least_allowed || distance[from] > distance[vertex]) continue;
      if (distance[from] < distance[vertex] || from == job.sources[row] ||
          (round > 1 && marks[from] < round)) {
        least_allowed = sum;
        chosen = from;
      }
    }
    const Sum rounding = narrow_weights ? 0 : 4 * std::numeric_limits<T>::epsilon() * least;
    return least_allowed <= least + rounding ? chosen : no_predecessor;
  }

  WARPFIT_KERNEL void operator()(std::int64_t row, std::int64_t part, std::int64_t parts) const {
    if (last_open[row] + 1 < round) return;
    const std::int64_t first = row * job.rows.pitch;
    for (std::int64_t vertex = part; vertex < job.rows.pitch; vertex += parts) {
      if (round > 1 && job.marks[first + vertex] != untraced) continue;
      const T distance = job.rows.row<T>(row)[vertex];
      const bool has_none = vertex == job.sources[row] || distance == unreachable<T> || distance > job.limit;
      const std::uint32_t chosen = has_none ? no_predecessor : choose(row, vertex);
      const bool traced = has_none || chosen != no_predecessor;
      job.predecessors[first + vertex] = chosen;
      job.marks[first + vertex] = traced ? round : untraced;
      if (!traced) last_open[row] = round;
    }
  }
};

}  // namespace

std::vector<std::int64_t> trace_rows(Stream stream, const apsp::Graph& graph, const apsp::Tracing& tracing) {
  const Temporary<std::uint8_t> last_open(stream, tracing.count);
  fill(stream, last_open.data(), 0, tracing.count);
  const apsp::Arcs in = graph.in(side_memory);
  std::vector<std::int64_t> open;
  for (std::uint8_t round = 1; round == 1 || (round <= most_rounds && !open.empty()); ++round) {
    apsp::with_distance_type(tracing.rows.type, [&]<class T>(T) {
      for_each_part(stream, tracing.count, graph.vertices,
                    TraceRound<T>{tracing, in, graph.type == ElementType::i32, round, last_open.data()});
    });
    const std::vector<std::uint8_t> rounds = to_host(stream, last_open.data(), tracing.count);
    open.clear();
    for (std::int64_t row = 0; row < tracing.count; ++row) {
      if (rounds[row] == round) open.push_back(row);
    }
  }
  return open;
}

// The climb to a vertex that is summed turns the predecessors round, and the way down turns them back.
void sum_routes(Stream stream, apsp::Arcs out, const apsp::Tracing& tracing) {
  const std::int64_t vertices = tracing.rows.pitch;
  fill(stream, tracing.marks, 0, tracing.count * vertices);
  for_each_row(stream, tracing.count, 16 * vertices, [=] WARPFIT_KERNEL(std::int64_t row) {
    auto* distance = tracing.rows.row<double>(row);
    std::uint32_t* link = tracing.predecessors + row * vertices;
    std::uint8_t* summed = tracing.marks + row * vertices;
    for (std::int64_t start = 0; start < vertices; ++start) {
      std::uint32_t above = start;
      std::uint32_t below = no_predecessor;
      while (summed[above] == 0 && link[above] != no_predecessor) {
        below = std::exchange(above, std::exchange(link[above], below));
      }
      while (below != no_predecessor) {
        const std::int64_t first = out.offsets[above];
        const std::int64_t arc =
            first + last_at_most(out.neighbours + first, out.offsets[above + 1] - first, below);
        distance[below] = distance[above] + static_cast<const double*>(out.weights)[arc];
        summed[below] = 1;
        above = std::exchange(below, std::exchange(link[below], above));
      }
    }
  });
}

}  // namespace warpfit::WARPFIT_SIDE
