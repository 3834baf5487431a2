#include "mpi/spread_plan.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "apsp/delivery.hpp"
#include "core/element.hpp"
#include "io/text.hpp"
#include "mpi/place.hpp"
#include "mpi/question.hpp"

namespace warpfit::distributed {
namespace {

template <class T>
Span<const T> span_of(std::string_view bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

Array array_of(std::string_view bytes, ElementType type) {
  return apsp::array_of(bytes.data(), std::ssize(bytes) / bytes_of(type), Memory::host, type);
}

std::int64_t rows_done(std::span<const Standing> standings) {
  std::int64_t rows = 0;
  for (const Standing& standing : standings) rows += standing.rows;
  return rows;
}

}  // namespace

SpreadPlan::SpreadPlan(Ranks& ranks, const GraphView& graph, const ApspOptions& options,
                       std::vector<Table> tables, bool restarts)
    : ranks_(ranks), type_(options.type) {
  Question question{graph, options};
  if (!tables.empty())
    journal_ = std::make_unique<Journal>(std::move(tables), count_of(options.sources, graph),
                                         fingerprint(question), restarts);
  const std::optional<Journal::Plan> earlier = journal_ ? journal_->plan() : std::nullopt;
  if (earlier) {
    recipe_ = earlier->recipe;
    if (options.backend != Backend::automatic && options.backend != recipe_.backend)
      journal_->refuse("on another kind of device");
    if (!options.candidate.empty() && !options.candidate.starts_with(recipe_.candidate) &&
        !recipe_.candidate.starts_with(options.candidate))
      journal_->refuse("with the plan '" + recipe_.candidate + "'");
  } else {
    choose(graph, options);
  }
  share_ = build_share(ranks, std::move(question), recipe_);
  block_rows_ = earlier ? earlier->block_rows : share_->block_rows();
  if (journal_) {
    journal_->begin({recipe_, block_rows_});
    resumed_blocks_ = journal_->finished_blocks();
  }
  describe();
}

// The choice must not depend on how the launcher has divided the machine. Trials cannot borrow its cores.
void SpreadPlan::choose(const GraphView& graph, const ApspOptions& options) {
  std::optional<UnboundThreads> threads;
  if (options.planning == Planning::estimate) threads.emplace();
  const ApspPlan whole(graph, options);
  recipe_ = apsp::recipe_of(whole, options.candidate);
  explanation_ = whole.explain();
}

void SpreadPlan::describe() {
  const Explanation whole = std::exchange(explanation_, share_->explain());
  if (!whole.candidates.empty() && share_->priced_rows() == share_->rows())
    explanation_.reason = "Rank 0 chose '" + whole.chosen().name + "' for its whole machine. " + whole.reason;
  const std::int64_t turns = divide_up(divide_up(rows_to_do(), block_rows_), ranks_.size());
  const double share = static_cast<double>(std::min(turns * block_rows_, rows_to_do())) /
                       static_cast<double>(std::max<std::int64_t>(share_->priced_rows(), 1));
  if (!divides_by_rows()) return;
  for (PricedCandidate& candidate : explanation_.candidates) {
    candidate.prediction.low_us *= share;
    candidate.prediction.high_us *= share;
  }
}

Task SpreadPlan::whole_task(Result result) const {
  return {result, block_rows_, std::string(blocks(), unfinished_mark)};
}

void SpreadPlan::for_each_block(const std::function<void(const RowBlock&)>& take,
                                const Streaming& streaming) {
  const bool traces = streaming.predecessors;
  perform(ranks_, *share_, whole_task(traces ? Result::predecessors : Result::distances), {},
          [&](const Piece& piece) {
            take({piece.first_row, piece.rows, array_of(piece.arrays.at(traces ? 1 : 0), type_),
                  span_of<std::uint32_t>(traces ? piece.arrays[0] : "")});
          });
}

void SpreadPlan::for_each_pair_block(const std::function<void(const PairBlock&)>& take) {
  perform(ranks_, *share_, whole_task(Result::pairs), {}, [&](const Piece& piece) {
    take({piece.first_row, piece.rows, span_of<std::int64_t>(piece.arrays[1]),
          span_of<std::uint32_t>(piece.arrays[2]), array_of(piece.arrays[0], type_)});
  });
}

std::vector<Centrality> SpreadPlan::centralities(const Progress& progress) {
  std::vector<Centrality> each(share_->rows());
  const auto take = [&](std::int64_t first_row, std::string_view bytes) {
    std::ranges::copy(bytes.substr(0, each.size() * sizeof(Centrality)),
                      reinterpret_cast<char*>(each.data() + first_row));
  };
  if (journal_) {
    write_tables(progress);
    take(0, File(partial_path(journal_->tables().front().path), O_RDONLY).read());
  } else {
    perform(
        ranks_, *share_, whole_task(Result::centralities),
        [&](std::span<const Standing> standings) { progress(rows_done(standings)); },
        [&](const Piece& piece) { take(piece.first_row, piece.arrays[0]); });
  }
  return each;
}

void SpreadPlan::write_tables(const Progress& progress) {
  const std::int64_t all_rows = rows_to_do();
  for (std::size_t table = 0; table < journal_->tables().size(); ++table)
    write_table(table, [&, before = all_rows - rows_to_do()](std::int64_t rows) { progress(before + rows); });
}

void SpreadPlan::write_table(std::size_t table, const Progress& progress) {
  const Table& written = journal_->tables()[table];
  const Task task{written.result, block_rows_, journal_->marks(table), partial_path(written.path),
                  std::ssize(written.header)};
  const std::vector<std::int64_t> blocks = unfinished_blocks(task.marks);
  std::vector<std::int64_t> marked(ranks_.size());
  const Watch watch = [&](std::span<const Standing> standings) {
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      for (; marked[rank] < standings[rank].kept_blocks; ++marked[rank])
        journal_->mark(table, blocks.at(marked[rank] * ranks_.size() + rank));
    }
    progress(rows_done(standings));
  };
  try {
    perform(ranks_, *share_, task, watch);
  } catch (const Error& error) {
    ranks_.leave({}, watch);
    if (journal_->finished_blocks() == 0) throw;
    throw Error(io::join(error.what(), "; ", journal_->finished_blocks(), " of ", journal_->blocks(),
                         " blocks are kept, and the same command resumes from them"));
  }
}

void SpreadPlan::complete() {
  if (journal_)
    journal_->tables().front().result == Result::centralities ? journal_->discard() : journal_->publish();
}

std::int64_t SpreadPlan::rows_to_do() const {
  if (!journal_) return share_->rows();
  std::int64_t rows = 0;
  for (std::size_t table = 0; table < journal_->tables().size(); ++table) {
    for (const std::int64_t block : unfinished_blocks(journal_->marks(table)))
      rows += std::min(block_rows_, share_->rows() - block * block_rows_);
  }
  return rows;
}

void serve(Ranks& ranks) {
  try {
    const std::unique_ptr<apsp::Share> share = build_share(ranks, {}, {});
    while (true) perform(ranks, *share, {});
  } catch (const std::bad_alloc&) {
    ranks.leave("out of memory");
  } catch (const std::exception& error) {
    ranks.leave(error.what());
  }
}

}  // namespace warpfit::distributed
