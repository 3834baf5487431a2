// Breadth-first search.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "warpfit/array.hpp"
#include "warpfit/device.hpp"
#include "warpfit/explanation.hpp"
#include "warpfit/graph.hpp"

namespace warpfit {

/// The level of a vertex that a search does not reach, and the parent of such a vertex or of a source.
inline constexpr std::uint32_t unreached = UINT32_MAX;

struct BfsOptions {
  Backend backend = Backend::automatic;
  Stream stream = nullptr;     ///< Planning follows what is queued on it, and waits for it.
  std::string candidate = {};  ///< Take the cheapest candidate whose name starts with these words.
  Planning planning = Planning::estimate;
  std::int64_t runs =
      0;  ///< How often the plan will run, so that planning and the device pay off. 0 is many.
};

struct Search {
  std::uint32_t depth_limit = unreached;  ///< Vertices with a greater level are left unreached.

  /// If not empty, gets each vertex's parent: the least vertex of the level before that has an edge to it.
  Span<std::uint32_t> parents = {};

  Stream stream = nullptr;
};

/// A snapshot of a graph, laid out for many searches. `search` may be called from several threads at once.
class BfsPlan {
 public:
  /// Validates and copies the graph.
  explicit BfsPlan(const GraphView& graph, const BfsOptions& options = {});
  BfsPlan(BfsPlan&&) noexcept;
  BfsPlan& operator=(BfsPlan&&) noexcept;
  ~BfsPlan();

  /// Gives each vertex its level: the fewest edges from any of the sources. On a GPU the search is queued,
  /// and the call waits for it only if a result is in host memory.
  void search(Array sources, Span<std::uint32_t> levels, const Search& search = {}) const;

  [[nodiscard]] std::int64_t vertices() const;
  [[nodiscard]] Backend backend() const;
  [[nodiscard]] const Explanation& explain() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

inline std::ostream& operator<<(std::ostream& out, const BfsPlan& plan) { return out << plan.explain(); }

}  // namespace warpfit
