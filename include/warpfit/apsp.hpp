// Shortest paths from many sources to many targets: by default, between all pairs.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "warpfit/array.hpp"
#include "warpfit/device.hpp"
#include "warpfit/error.hpp"
#include "warpfit/explanation.hpp"
#include "warpfit/graph.hpp"

namespace warpfit {

/// The distance to a vertex that no route reaches: infinity, or an integer type's largest value.
template <class T>
inline constexpr T unreachable =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();

/// The predecessor of a source, and of a vertex that no route reaches.
inline constexpr std::uint32_t no_predecessor = UINT32_MAX;

/// The sources reach a cycle whose weights add up to less than zero.
struct NegativeCycleError : InputError {
  NegativeCycleError(const std::string& message, std::vector<std::uint32_t> vertices)
      : InputError(message), cycle(std::move(vertices)) {}

  std::vector<std::uint32_t> cycle;  ///< In the order of its arcs, from its least vertex.
};

/// A weight is no number, or not one that the distances' type can stand for.
struct WeightError : InputError {
  WeightError(std::uint32_t start, std::uint32_t end, const std::string& why)
      : InputError("the edge from " + std::to_string(start) + " to " + std::to_string(end) + ' ' + why),
        from(start),
        to(end),
        cause(why) {}

  std::uint32_t from;
  std::uint32_t to;
  std::string cause;  ///< The message after the edge's ends.
};

struct ApspOptions {
  Backend backend = Backend::automatic;
  ElementType type = ElementType::f64;  ///< Of the distances: f64, f32, i64 or i32.
  std::optional<Array> sources = {};    ///< One for each row of the answer. Unset is every vertex.
  std::optional<Array> targets = {};    ///< One for each column.
  double limit = unreachable<double>;   ///< A greater distance counts as unreachable.
  bool pairs = false;  ///< Plan for pairs or centralities within the limit, rather than for whole rows.

  /// For working memory, beyond the graph, its factors and the caller's arrays. 0 is up to half of the
  /// memory.
  std::size_t budget_bytes = 0;

  std::int64_t runs = 1;       ///< How often the plan will run. 0 is so often that set-up does not count.
  std::string candidate = {};  ///< Take the cheapest candidate whose name starts with these words.
  Stream stream = nullptr;     ///< For planning, and for every run.
  Planning planning = Planning::estimate;
};

/// A `Span` of distances, whose type is known at run time.
struct Distances {
  void* data = nullptr;
  std::size_t size = 0;
  Memory memory = Memory::host;
  ElementType type = ElementType::f64;

  Distances() = default;

  template <class T>
  Distances(Span<T> span) : data(span.data), size(span.size), memory(span.memory), type(element_type<T>()) {}

  template <std::ranges::contiguous_range Range>
  Distances(Range& range) : Distances(Span<std::ranges::range_value_t<Range>>(range)) {}
};

/// Consecutive rows of the answer, row-major. The arrays last until the callback returns.
struct RowBlock {
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  Array distances;
  Span<const std::uint32_t> predecessors;  ///< Empty unless asked for.
};

struct Streaming {
  Memory memory = Memory::host;  ///< Where the callback wants the blocks.
  bool predecessors = false;
};

/// The pairs with a finite distance in consecutive rows of the answer, as CSR in host memory. The arrays last
/// until the callback returns.
struct PairBlock {
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  Span<const std::int64_t> offsets;   ///< rows + 1 of them, from 0.
  Span<const std::uint32_t> columns;  ///< Places among the targets, ascending in each row.
  Array distances;
};

/// One source's distances to the targets that it reaches, itself aside.
struct Centrality {
  std::int64_t reached = 0;
  double total = 0;
  double eccentricity = 0;  ///< The greatest of them, or 0 if there is none.
  double harmonic = 0;      ///< The sum of the reciprocals of those that are not 0.

  /// Both are 0 where they would divide by 0.
  [[nodiscard]] double mean_distance() const {
    return reached > 0 ? total / static_cast<double>(reached) : 0;
  }
  [[nodiscard]] double closeness() const { return total != 0 ? static_cast<double>(reached) / total : 0; }
};

struct Route {
  std::vector<std::uint32_t> vertices;  ///< With both ends. Empty if there is no route.
  double distance = unreachable<double>;
};

/// Is told how many rows are done.
using Progress = std::function<void(std::int64_t rows)>;

/// A snapshot of a graph, with the method that is cheapest for its sources. Calls from several threads take
/// turns, and each returns when its result is complete. A callback may ask its plan for routes, but for no
/// rows.
class ApspPlan {
 public:
  /// Validates and copies the graph. Throws NegativeCycleError if the sources reach such a cycle.
  explicit ApspPlan(const GraphView& graph, const ApspOptions& options = {});
  ApspPlan(ApspPlan&&) noexcept;
  ApspPlan& operator=(ApspPlan&&) noexcept;
  ~ApspPlan();

  /// Writes the whole answer, row-major. A predecessor is the vertex before the target on a shortest route.
  void distances(Distances answer, Span<std::uint32_t> predecessors = {}) const;

  /// The same, in a new buffer. Throws LimitError, before allocating, if it cannot fit.
  [[nodiscard]] Buffer distances(Memory memory) const;

  /// Hands over the answer in order, a block at a time. A GPU computes the next block meanwhile.
  void for_each_block(const std::function<void(const RowBlock&)>& take,
                      const Streaming& streaming = {}) const;

  /// Hands over the pairs within the limit. Where they are few, time and memory follow their number.
  void for_each_pair_block(const std::function<void(const PairBlock&)>& take) const;

  /// One for each source. The answer is never stored.
  [[nodiscard]] std::vector<Centrality> centralities(const Progress& progress = {}) const;

  /// A shortest route, which visits no vertex twice. `from` is one of the sources, and `to` any vertex.
  [[nodiscard]] Route route(std::int64_t from, std::int64_t to) const;

  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::int64_t columns() const;
  [[nodiscard]] ElementType type() const;
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] const Explanation& explain() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline std::ostream& operator<<(std::ostream& out, const ApspPlan& plan) { return out << plan.explain(); }

}  // namespace warpfit
