#include "apsp_ranks.hpp"

#include <fmt/format.h>

#include <iostream>

#include "core/element.hpp"
#include "output.hpp"

namespace warpfit::cli {

using distributed::Result;

std::vector<distributed::Table> tables_for(const ApspCommand& command, const GraphView& graph,
                                           const ApspOptions& options) {
  const std::int64_t rows = distributed::count_of(options.sources, graph);
  const std::int64_t columns = distributed::count_of(options.targets, graph);
  std::vector<distributed::Table> tables;
  for (const auto& [path, result] : {std::pair(command.output, Result::distances),
                                     std::pair(command.predecessors, Result::predecessors)}) {
    if (path.empty()) continue;
    const std::filesystem::path file = file_replaced_by(path);
    if (file.empty()) return {};
    if (command.centrality) return {{file, Result::centralities, "", sizeof(Centrality)}};
    if (output_format(path) != io::VectorFormat::npy) return {};
    const ElementType held = result == Result::distances ? options.type : predecessor_type;
    tables.push_back({file, result, table_header(held, rows, columns), columns * bytes_of(held)});
  }
  return tables;
}

void announce(const distributed::SpreadPlan& plan, const distributed::Ranks& ranks) {
  if (plan.resumed_blocks() > 0)
    std::cerr << fmt::format("warpfit: resuming an unfinished run, {} blocks in\n", plan.resumed_blocks());
  if (ranks.size() > 1 && !plan.divides_by_rows()) {
    std::cerr << "warpfit: this plan finds all rows at once, so every rank repeats that work and only the "
                 "writing is shared\n";
  }
}

void add_ranks(const distributed::SpreadPlan& plan, const distributed::Ranks& ranks, Summary& summary) {
  summary.add("ranks",
              fmt::format("{}, sharing {} blocks of up to {} rows; the device and the plan are rank 0's",
                          ranks.size(), plan.blocks(), plan.block_rows()),
              {{"count", ranks.size()},
               {"blocks", plan.blocks()},
               {"block_rows", plan.block_rows()},
               {"resumed_blocks", plan.resumed_blocks()}});
}

}  // namespace warpfit::cli
