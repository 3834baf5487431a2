// What candidates are given, and what they build.
//
// A candidate solves one plain problem: rows of distances on a graph with no negative weight. Terminals,
// potentials, targets, limits, predecessors and streaming are all reduced to that before it is asked.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "model/planner.hpp"
#include "warpfit/apsp.hpp"

namespace warpfit::apsp {

/// "No route" while working. An integer's is half its range, so that two may be added. Every true distance
/// and every weight is less, so a sum that passes it is on no shortest route, and `min` may drop it.
template <class T>
inline constexpr T infinity = std::is_integral_v<T> ? std::numeric_limits<T>::max() / 2 : unreachable<T>;

/// Calls `f` with a zero of the type, which is i32, i64, f32 or f64.
template <class F>
constexpr auto with_distance_type(ElementType type, F f) {
  if (type == ElementType::i32) return f(std::int32_t{});
  if (type == ElementType::i64) return f(std::int64_t{});
  return type == ElementType::f32 ? f(float{}) : f(double{});
}

/// A working value as the answer holds it.
template <class Answer, class T>
constexpr Answer as_answer(T distance) {
  return distance < infinity<T> ? static_cast<Answer>(distance) : Answer{unreachable<Answer>};
}

/// Each vertex's neighbours, ascending, with no loops and only the lightest of parallel arcs.
struct Arcs {
  const std::int64_t* offsets = nullptr;
  const std::uint32_t* neighbours = nullptr;
  const void* weights =
      nullptr;  ///< Of the working type, and also there if all are 1. None is negative or -0.
};

/// What is known without a look at the arcs.
struct Features {
  std::int64_t vertices = 0;
  std::int64_t arcs = 0;                ///< An undirected edge is two.
  ElementType type = ElementType::f64;  ///< The working type. It is i64 only for distances past 2^53.
  bool symmetric = false;               ///< Each arc has a reverse of the same weight.
  bool unit = false;                    ///< Each arc weighs 1. The type is then i32, up to 2^30 vertices.
  std::int64_t max_degree = 0;          ///< Of arcs out.
  double max_weight = 0;
  double mean_weight = 0;
  double distance_bound = 0;  ///< Proven: no finite distance is greater.
  std::int64_t depth = 0;     ///< An estimate of the levels in a breadth-first search.
};

/// The validated graph. It outlives the candidates and the method, which may keep its pointers.
class Graph : public Features {
 public:
  struct Store;
  Graph(const Features& features, std::shared_ptr<Store> store)
      : Features(features), store_(std::move(store)) {}

  /// Each form is made on first use and kept. `out` costs nothing, in host memory and in the back end's,
  /// unless there is a `matrix`. `in` is `out` if the graph is symmetric.
  [[nodiscard]] Arcs out(Memory memory) const;
  [[nodiscard]] Arcs in(Memory memory) const;

  /// Null, unless the caller gave a matrix that is mostly arcs. Then it is vertices^2 weights of the working
  /// type in the back end's memory, row-major, with `infinity` for no arc and 0 on the diagonal.
  [[nodiscard]] const void* matrix() const;

  /// Queues the writing of that form, for any graph, with `pitch` elements from one row to the next.
  void write_matrix(void* to, std::int64_t pitch, Stream stream) const;

  /// With each arc turned round. It shares this graph's arrays, which must not be a directed `matrix`.
  [[nodiscard]] Graph reversed() const;

 private:
  std::shared_ptr<Store> store_;
  bool reversed_ = false;
};

struct Problem {
  Stream stream = nullptr;
  const Graph& graph;
  Profile profile;
  std::int64_t rows = 0;  ///< The sources of one run, at least 1. A candidate's `Work` is for all of them.
  ElementType block_type = ElementType::f64;  ///< The working type, or any of the four if that is i32.

  /// Greater distances will be discarded, so a method may leave there any value that is greater too.
  double limit = unreachable<double>;
  bool sparse = false;  ///< The limit is finite, and runs will call `Method::reach` where it is set.

  std::size_t budget_bytes = 0;  ///< For a method's scratch. A method that cannot keep to it declines.
  std::string candidate;         ///< As in the options: one that it rules out may skip a costly look.
  std::int64_t runs = 1;         ///< As in the options.
};

/// Where rows go, in the back end's memory. It can be passed to a kernel.
struct Rows {
  void* data = nullptr;    ///< Aligned only as one element is.
  std::int64_t pitch = 0;  ///< Elements from one row to the next. A row has a column for each vertex.
  ElementType type = ElementType::f64;  ///< The problem's `block_type`. No route is `unreachable` here.

  template <class Answer>
  [[nodiscard]] constexpr Answer* row(std::int64_t index) const {
    return static_cast<Answer*>(data) + index * pitch;
  }

  /// Calls `f` with a zero of `type`, for the working type T. A hot loop belongs inside it.
  template <class T, class F>
  constexpr void with_type(F f) const {
    if constexpr (std::is_same_v<T, std::int32_t>) {
      with_distance_type(type, f);
    } else {
      f(T{});
    }
  }

  template <class T>
  constexpr void store(std::int64_t index, std::int64_t column, T distance) const {
    if constexpr (std::is_same_v<T, std::int32_t>) {
      if (type == ElementType::f64) return void(row<double>(index)[column] = as_answer<double>(distance));
      if (type == ElementType::f32) return void(row<float>(index)[column] = as_answer<float>(distance));
      if (type == ElementType::i64) {
        return void(row<std::int64_t>(index)[column] = as_answer<std::int64_t>(distance));
      }
    }
    row<T>(index)[column] = as_answer<T>(distance);
  }
};

/// One request. It may be for any number of rows from 1 to the problem's: a method loops over its own
/// batches.
struct Block {
  Stream stream = nullptr;
  std::int64_t count = 0;
  const std::uint32_t* sources = nullptr;       ///< In the back end's memory. They may repeat.
  const std::uint32_t* host_sources = nullptr;  ///< The same in host memory.
  Rows rows;

  bool starts_run = false;  ///< What a method keeps from one block for the next, it computes anew now.
  bool whole = false;       ///< The run's only block, and its sources are every vertex in order.
};

/// The pairs of a block that lie within the limit, as CSR in host memory.
struct Reached {
  std::vector<std::int64_t> offsets;
  Buffer vertices;   ///< Ascending in each row.
  Buffer distances;  ///< Of the working type.
};

struct Method {
  /// Queues the work on the block's stream, and may wait for it. Calls never overlap, and all use one stream,
  /// so a method may keep its scratch. The same block must give the same bits.
  std::function<void(const Block&)> fill;

  /// Optional, for a method whose work follows what lies within the limit. It ignores the block's `rows`.
  std::function<Reached(const Block&)> reach;

  std::int64_t batch = 1;  ///< Blocks are a multiple of so many rows, where the budget allows.
  std::string description;
  std::size_t bytes = 0;  ///< What it holds, beyond the graph.
};

/// A name's first word is the algorithm, and the rest its settings.
using Candidates = std::vector<Candidate<Method>>;

/// Adds nothing if it declines. The problem outlives the candidates, but not the method.
using Offer = void(const Problem& problem, Candidates& candidates);

}  // namespace warpfit::apsp

namespace warpfit::on_cpu {
apsp::Offer offer_bits, offer_dense, offer_eliminate, offer_relax;
}

namespace warpfit::on_gpu {
apsp::Offer offer_bits, offer_dense, offer_eliminate, offer_relax;
}
