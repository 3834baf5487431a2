// The steps around a method that run where the rows lie. Each is compiled for both sides.
#pragma once

#include <algorithm>

#include <cstdint>
#include <limits>
#include <vector>

#include "apsp/lists.hpp"
#include "apsp/method.hpp"

namespace warpfit::apsp {

/// The caller's graph, validated. It is either lists or a matrix.
struct Loaded {
  Lists lists;
  Survey weights;  ///< Of the lists.
  std::vector<std::uint32_t> negative_loops;
  Buffer matrix;      ///< As `Graph::matrix` describes it.
  Features features;  ///< Of the matrix.
};

/// Some entries of a row-major array, as CSR in the same memory.
struct Compacted {
  Buffer offsets;
  Buffer columns;
  Buffer values;
};

struct Compaction {
  Numbers numbers;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  double below = infinity<double>;  ///< Entries that are less are kept.
  bool diagonal = true;             ///< Whether it may be kept.

  [[nodiscard]] constexpr bool keeps(std::int64_t row, std::int64_t column) const {
    return column < columns && numbers[row * columns + column] < below && (diagonal || row != column);
  }
};

/// How the rows and columns of a block stand to the vertices of the working graph.
struct Frame {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  const std::uint32_t* sources = nullptr;
  const std::uint32_t* targets = nullptr;  ///< Null if column c is vertex c.
  std::int64_t first_copy = 0;             ///< Vertices from here on are copies of terminals.
  const std::uint32_t* copied = nullptr;

  [[nodiscard]] constexpr std::uint32_t target(std::int64_t column) const {
    return targets != nullptr ? targets[column] : static_cast<std::uint32_t>(column);
  }
  [[nodiscard]] constexpr std::uint32_t original(std::uint32_t vertex) const {
    return vertex < first_copy || vertex == no_predecessor ? vertex : copied[vertex - first_copy];
  }
  [[nodiscard]] constexpr bool is_own(std::int64_t row, std::int64_t column) const {
    return original(sources[row]) == original(target(column));
  }
};

/// Turns a method's rows into the caller's. `from` may be `to`.
struct Finishing {
  Frame frame;
  Rows from;
  Rows to;
  const double* potentials = nullptr;
  double limit = infinity<double>;
  const std::uint32_t* traced = nullptr;  ///< Predecessors laid out as `from`, if any are wanted.
  std::uint32_t* predecessors = nullptr;
};

/// Finds predecessors from a method's rows.
struct Tracing {
  Rows rows;
  std::int64_t count = 0;
  const std::uint32_t* sources = nullptr;
  double limit = infinity<double>;
  std::uint32_t* predecessors = nullptr;  ///< Laid out as `rows`, whose pitch is the number of vertices.
  std::uint8_t* marks = nullptr;          ///< Scratch of the same layout.
};

struct Sums : Centrality {
  constexpr Sums() { eccentricity = -infinity<double>; }

  constexpr void join(const Centrality& other) {
    reached += other.reached;
    total += other.total;
    eccentricity = std::max(eccentricity, other.eccentricity);
    harmonic += other.harmonic;
  }
  constexpr void add(double distance) {
    const bool finite = distance < infinity<double>;
    const double counted = masked(finite, distance);
    join({finite ? 1 : 0, counted, counted - masked(!finite, infinity<double>),
          masked(distance != 0, 1 / distance)});
  }
  [[nodiscard]] Centrality result() const {
    return reached > 0 ? static_cast<const Centrality&>(*this) : Centrality{};
  }
};

/// An answer's entry in the answer's type, with a note of any that the type cannot hold.
template <class Answer, class Wide>
constexpr Answer narrowed(Wide distance, bool& overflows) {
  if constexpr (std::is_same_v<Answer, std::int32_t>) {
    overflows |= distance >= INT32_MAX || distance < INT32_MIN;
    return overflows ? 0 : static_cast<Answer>(distance);
  } else if constexpr (std::is_same_v<Answer, float>) {
    const auto size = static_cast<double>(distance < 0 ? -distance : distance);
    overflows |= size > std::numeric_limits<float>::max();
  } else if constexpr (std::is_same_v<Answer, double> && std::is_integral_v<Wide>) {
    overflows |= distance > static_cast<std::int64_t>(exact_in_double);
  }
  return static_cast<Answer>(distance);
}

/// What holds any sum of two T.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

}  // namespace warpfit::apsp

#define WARPFIT_EACH_SIDE(declaration) \
  namespace warpfit::on_cpu {          \
  declaration;                         \
  }                                    \
  namespace warpfit::on_gpu {          \
  declaration;                         \
  }

#ifdef WARPFIT_HAS_CUDA
#define WARPFIT_IN(memory, name) ((memory) == Memory::device ? on_gpu::name : on_cpu::name)
#else
#define WARPFIT_IN(memory, name) (static_cast<void>(memory), on_cpu::name)
#endif

/// Throws InputError, naming the edge, for a weight that is no number or that `answer` cannot stand for.
WARPFIT_EACH_SIDE(apsp::Loaded load_matrix(Stream stream, const GraphView& view, ElementType answer))
WARPFIT_EACH_SIDE(apsp::Loaded load_edges(Stream stream, const GraphView& view, ElementType answer))

WARPFIT_EACH_SIDE(apsp::Survey survey_weights(Stream stream, const double* weights, std::int64_t count))

WARPFIT_EACH_SIDE(apsp::Compacted compact(Stream stream, const apsp::Compaction& compaction))
WARPFIT_EACH_SIDE(void write_matrix(Stream stream, const apsp::Graph& graph, void* to, std::int64_t pitch))

/// Waits, and returns false if a distance overflows.
WARPFIT_EACH_SIDE(bool finish_rows(Stream stream, const apsp::Finishing& finishing))

/// Row r of `to` becomes column r of `from`.
WARPFIT_EACH_SIDE(void transpose_rows(Stream stream, apsp::Rows from, apsp::Rows to, std::int64_t rows))

/// `result` is in host memory.
WARPFIT_EACH_SIDE(void reduce_rows(Stream stream, const apsp::Frame& frame, apsp::Numbers numbers,
                                   Centrality* result))

/// Returns the rows that it gave up on.
WARPFIT_EACH_SIDE(std::vector<std::int64_t> trace_rows(Stream stream, const apsp::Graph& graph,
                                                       const apsp::Tracing& tracing))

/// Replaces each f64 distance by the sum of `out`'s weights along its traced route.
WARPFIT_EACH_SIDE(void sum_routes(Stream stream, apsp::Arcs out, const apsp::Tracing& tracing))
