// Each subcommand has a file of its name, with its options, its grammar and its work.
#pragma once

#include "grammar.hpp"

namespace warpfit::distributed {
class Ranks;
}

namespace warpfit::cli {

void add_spmv(Grammar& parent);
void add_solve(Grammar& parent);
void add_pagerank(Grammar& parent);
void add_bfs(Grammar& parent);
void add_apsp(Grammar& parent, distributed::Ranks* ranks);
void add_chain(Grammar& parent);
void add_advise(Grammar& parent);
void add_scalar(Grammar& parent);
void add_calibrate(Grammar& parent);

}  // namespace warpfit::cli
