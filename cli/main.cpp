// The command: its subcommands, and its exit status.
#include <iostream>
#include <new>

#include "subcommands.hpp"
#include "temporary.hpp"

namespace warpfit::cli {
namespace {

constexpr int exit_bad_input = 1;
constexpr int exit_bad_usage = 2;

constexpr const char* description =
    "Sparse products, graph searches and matrix chains, planned by a model of the device.";

void add_subcommands(Grammar& grammar) {
  add_spmv(grammar);
  add_solve(grammar);
  add_pagerank(grammar);
  add_bfs(grammar);
  add_apsp(grammar);
  add_chain(grammar);
  add_advise(grammar);
  add_scalar(grammar);
}

}  // namespace
}  // namespace warpfit::cli

int main(int argc, char** argv) {
  using namespace warpfit::cli;
  clean_up_at_any_end();
  try {
    return parse_and_run(argc, argv, description, add_subcommands) ? 0 : exit_bad_usage;
  } catch (const std::bad_alloc&) {
    std::cerr << "warpfit: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "warpfit: " << error.what() << '\n';
  }
  return exit_bad_input;
}
