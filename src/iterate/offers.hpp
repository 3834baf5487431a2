// The ways in which a GPU can run a loop. They are priced on either side, so that the card need not be there.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <set>

#include "iterate/pass.hpp"
#include "primitives/team.hpp"
#include "spmv/padded/padded.hpp"

namespace warpfit::WARPFIT_SIDE {

inline constexpr int held_depth = 8;

/// `teams(profile, threads, most_blocks)` are those that could run the loop's kernel.
using Teams = std::function<std::vector<Team>(const Profile&, int, std::int64_t)>;

/// A matrix as the planner sees it.
struct LoopOperand {
  LoopOperand(const MatrixView& matrix, ElementType type, Stream stream, const Profile& profile);

  [[nodiscard]] bool has_values() const { return problem.features.values.coding != Coding::constant; }

  [[nodiscard]] std::int64_t groups_per_block(const Team& team) const {
    return divide_up(divide_up(threads.value_or(INT32_MAX), team.threads), team.blocks);
  }

  [[nodiscard]] std::int64_t shared_bytes(const Team& team) const {
    return groups_per_block(team) * team.threads *
           (4 + held_depth * (4 + problem.features.values.stored_bytes));
  }

  /// A guess at the layout of a product on its own.
  [[nodiscard]] double product_bytes() const {
    constexpr double index_bytes = 2;
    return problem.entries() * (index_bytes + stored_bytes);
  }

  const MatrixView* source;
  Csr csr;
  Problem problem;
  int stored_bytes;  ///< By a product on its own.
  std::optional<std::int64_t> threads;
};

/// The laps and the options must outlive it.
class LoopOffers {
 public:
  LoopOffers(const LapShape& resident, const LapShape& graph, const LoopOptions& options, Profile profile);

  /// No team is the graph.
  std::optional<Team> choose(const Teams& teams, Explanation& explanation) const;

  /// Null if the pass has no matrix.
  [[nodiscard]] const LoopOperand* operand_of(const PassShape& pass) const;

  /// The words for the graph's product.
  [[nodiscard]] std::string product_wanted() const;

 private:
  [[nodiscard]] std::int64_t most_threads() const;
  [[nodiscard]] std::set<int> block_sizes() const;
  [[nodiscard]] Work vector_work(const LapShape& lap, double rounds) const;
  [[nodiscard]] Work graph_work() const;
  [[nodiscard]] Work resident_work(const Team& team) const;

  const LapShape& resident_;
  const LapShape& graph_;
  const LoopOptions& options_;
  Profile profile_;
  std::list<LoopOperand> operands_;
};

}  // namespace warpfit::WARPFIT_SIDE
