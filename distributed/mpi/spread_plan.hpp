// Shortest paths over ranks. Rank 0 runs the command and holds a `SpreadPlan`; the others `serve` it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/arithmetic.hpp"
#include "mpi/journal.hpp"
#include "mpi/ranks.hpp"

namespace warpfit::distributed {

/// Of the sources or the targets.
inline std::int64_t count_of(const std::optional<Array>& chosen, const GraphView& graph) {
  return chosen ? static_cast<std::int64_t>(chosen->size) : graph.vertices;
}

/// Its answer has the bits of the `ApspPlan` that one process would make on rank 0's machine.
class SpreadPlan {
 public:
  /// `tables` are for the ranks to write. If an unfinished run left some, this one takes its plan and blocks.
  SpreadPlan(Ranks& ranks, const GraphView& graph, const ApspOptions& options, std::vector<Table> tables,
             bool restarts);

  /// These bring the answer to rank 0, as `ApspPlan` hands it over. Centralities pass through their table, if
  /// any.
  void for_each_block(const std::function<void(const RowBlock&)>& take, const Streaming& streaming);
  void for_each_pair_block(const std::function<void(const PairBlock&)>& take);
  [[nodiscard]] std::vector<Centrality> centralities(const Progress& progress);

  [[nodiscard]] bool has_tables() const { return journal_ != nullptr; }

  /// Writes the unfinished blocks of all tables, under their partial names.
  void write_tables(const Progress& progress);

  /// Once everything else is written: gives the tables their names, or removes them if they held
  /// centralities.
  void complete();

  /// Over all the runs that are left.
  [[nodiscard]] std::int64_t rows_to_do() const;

  [[nodiscard]] std::int64_t blocks() const { return divide_up(share_->rows(), block_rows_); }
  [[nodiscard]] std::int64_t block_rows() const { return block_rows_; }
  [[nodiscard]] std::int64_t resumed_blocks() const { return resumed_blocks_; }
  [[nodiscard]] bool divides_by_rows() const {
    return !recipe_.transposed && apsp::divides_by_rows(explanation_.chosen().name);
  }
  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] Backend backend() const { return recipe_.backend; }

  /// With rank 0's layout, and the time of its share.
  [[nodiscard]] const Explanation& explain() const { return explanation_; }

 private:
  void choose(const GraphView& graph, const ApspOptions& options);
  void describe();
  void write_table(std::size_t table, const Progress& progress);
  [[nodiscard]] Task whole_task(Result result) const;

  Ranks& ranks_;
  ElementType type_;
  std::unique_ptr<Journal> journal_;  ///< Null if there are no tables.
  apsp::Recipe recipe_;
  std::unique_ptr<apsp::Share> share_;
  std::int64_t block_rows_ = 1;
  std::int64_t resumed_blocks_ = 0;
  Explanation explanation_;
};

/// Takes part in what rank 0 does, until that leaves. A failure here becomes an exception there.
void serve(Ranks& ranks);

}  // namespace warpfit::distributed
