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

/// The distances T of one row, and weights W.
template <class T, class W>
struct Row {
  /// Holds an integer's `unreachable` plus any weight.
  using Sum = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;

  const T* distance;
  const std::uint8_t* marks;
  std::uint32_t source;
  apsp::Arcs in;

  struct Choice {
    Sum sum = unreachable<Sum>;
    std::uint32_t from = no_predecessor;
  };

  template <class Allowed>
  [[nodiscard]] WARPFIT_KERNEL Choice best(std::int64_t vertex, Allowed allowed) const {
    Choice choice;
    for (std::int64_t arc = in.offsets[vertex], end = in.offsets[vertex + 1]; arc < end; ++arc) {
      const std::uint32_t from = in.neighbours[arc];
      const Sum sum =
          static_cast<Sum>(distance[from]) + static_cast<Sum>(static_cast<const W*>(in.weights)[arc]);
      if (!allowed(from)) continue;
      choice.from ^= (choice.from ^ from) & -static_cast<std::uint32_t>(sum < choice.sum);  // With no branch.
      choice.sum = std::min(choice.sum, sum);
    }
    return choice;
  }

  /// A mark that is being set in this round is `untraced` or `round`, and neither is less than `round`.
  [[nodiscard]] WARPFIT_KERNEL std::uint32_t choose(std::int64_t vertex, std::uint8_t round) const {
    const T here = distance[vertex];
    const auto cannot_loop = [&](std::uint32_t from) {
      return distance[from] < here ||
             (distance[from] == here && (from == source || (round > 1 && marks[from] < round)));
    };
    const Choice any = best(vertex, [](std::uint32_t) { return true; });
    if (any.from == no_predecessor || cannot_loop(any.from)) return any.from;
    const Choice safe = best(vertex, cannot_loop);
    const Sum rounding = 4 * std::numeric_limits<W>::epsilon() * any.sum;
    return safe.sum <= any.sum + rounding ? safe.from : no_predecessor;
  }
};

template <class T, class W>
struct TraceRound {
  apsp::Tracing job;
  apsp::Arcs in;
  std::uint8_t round;
  std::uint8_t* last_open;  ///< For each row, the last round that left a vertex untraced.

  WARPFIT_KERNEL void operator()(std::int64_t index, apsp::Part part) const {
    const std::uint8_t now = round;
    if (last_open[index] + 1 < now) return;
    std::uint8_t* marks = job.marks + index * part.end;
    std::uint32_t* predecessors = job.predecessors + index * part.end;
    const Row<T, W> row{job.rows.row<T>(index), marks, job.sources[index], in};
    for (std::int64_t vertex = part.first; vertex < part.end; vertex += part.step) {
      if (now > 1 && marks[vertex] != untraced) continue;
      const T distance = row.distance[vertex];
      const bool has_none = vertex == row.source || distance == unreachable<T> || distance > job.limit;
      const std::uint32_t chosen = has_none ? no_predecessor : row.choose(vertex, now);
      const bool traced = has_none || chosen != no_predecessor;
      predecessors[vertex] = chosen;
      marks[vertex] = traced ? now : untraced;
      if (!traced) last_open[index] = now;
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
      const auto run = [&]<class W>(W) {
        for_each_part(stream, tracing.count, graph.vertices,
                      TraceRound<T, W>{tracing, in, round, last_open.data()});
      };
      graph.type == ElementType::i32 ? run(std::int32_t{}) : run(T{});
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
