// Almost any table of words parses as an edge list. These catch the ones that probably mean something else.
#pragma once

#include "io/edge_table.hpp"
#include "io/graph.hpp"
#include "io/text.hpp"

namespace warpfit::io {

/// Refuses an adjacency matrix, and pairs in brackets.
void refuse_other_tables(const EdgeTable& table, const GraphOptions& options);

/// Refuses a line that was more likely misread than not, and adds a note where one may have been.
/// `first_name` is the first id that is no number.
void review_edges(const Text& text, const EdgeTable& table, std::string_view first_name,
                  const GraphOptions& options, Graph& graph);

/// Notes where a point in the weights may group thousands.
void review_weights(const EdgeTable& table, std::size_t column, Graph& graph);

}  // namespace warpfit::io
