// One plan in several processes, each of which computes some of its rows.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "warpfit/apsp.hpp"

namespace warpfit::apsp {

class Solver;
struct Reduced;

struct RowRange {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// Ascending, and apart.
using RowRanges = std::span<const RowRange>;

using TakeCentralities = std::function<void(std::int64_t first_row, std::span<const Centrality> each)>;

/// Those choices of a plan on which the bits of its answer depend.
struct Recipe {
  Backend backend = Backend::cpu;
  bool transposed = false;
  std::string candidate;  ///< Without the settings that only fit it to a machine.
};

/// `asked` is the candidate that the plan's options named.
Recipe recipe_of(const ApspPlan& plan, const std::string& asked);

/// Whether some of the rows cost this candidate only their share. A cubic method finds all rows to give any.
bool divides_by_rows(const std::string& candidate);

/// Where sums are exact, all candidates give the same bits, so a process may take the one that is cheapest
/// for its share. Pairs within a limit are the exception: candidates differ in how those are summed up.
bool may_plan_for_share(const Reduced& reduced, const ApspOptions& options);

/// Follows a recipe with this process's threads and budget. Its rows have the bits of the plan that the
/// recipe came from, given the same graph, sources, targets, type and limit.
class Share {
 public:
  /// `budget_bytes` must be set in the options. Throws LimitError if the recipe does not fit in it.
  Share(const GraphView& graph, ApspOptions options, const Recipe& recipe, int processes);
  Share(const Share&) = delete;
  ~Share();

  /// The rows to hand out at a time, so that the processes finish together.
  [[nodiscard]] std::int64_t block_rows() const;

  /// In host memory. The next block is computed meanwhile, so `take` may run on a second thread.
  void for_each_block(RowRanges ranges, bool predecessors, const std::function<void(const RowBlock&)>& take);

  void for_each_pair_block(RowRanges ranges, const std::function<void(const PairBlock&)>& take);
  void for_each_centrality(RowRanges ranges, const TakeCentralities& take);

  [[nodiscard]] std::int64_t rows() const;
  [[nodiscard]] std::int64_t columns() const;

  /// Its times are for `priced_rows`.
  [[nodiscard]] const Explanation& explain() const;
  [[nodiscard]] std::int64_t priced_rows() const;

 private:
  std::unique_ptr<Solver> solver_;
  int processes_;
};

}  // namespace warpfit::apsp
