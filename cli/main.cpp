// The command: its subcommands, and its exit status.
#include <iostream>
#include <new>

#include "core/quota.hpp"
#include "mpi/launch.hpp"
#include "mpi/spread_plan.hpp"
#include "subcommands.hpp"
#include "temporary.hpp"

namespace warpfit::cli {
namespace {

constexpr int exit_bad_input = 1;
constexpr int exit_bad_usage = 2;

constexpr const char* description =
    "Sparse products, graph searches and matrix chains, planned by a model of the device.";

void add_subcommands(Grammar& grammar, distributed::Ranks* ranks) {
  add_spmv(grammar);
  add_solve(grammar);
  add_pagerank(grammar);
  add_bfs(grammar);
  add_apsp(grammar, ranks);
  add_chain(grammar);
  add_advise(grammar);
  add_scalar(grammar);
  add_calibrate(grammar);
}

/// Under a launcher only rank 0 reads the arguments, so only it reads files, reports and fails.
int run(int argc, char** argv, distributed::Ranks* ranks) {
  if (ranks != nullptr && !ranks->is_first()) {
    distributed::serve(*ranks);
    return 0;
  }
  const auto declare = [&](Grammar& grammar) { add_subcommands(grammar, ranks); };
  if (!parse_and_run(argc, argv, description, declare)) return exit_bad_usage;
  if (ranks != nullptr && ranks->size() > 1 && !ranks->has_shared())
    std::cerr << "warpfit: rank 0 did this alone; only the sources of apsp are shared among ranks\n";
  return 0;
}

}  // namespace
}  // namespace warpfit::cli

int main(int argc, char** argv) {
  using namespace warpfit::cli;
  clean_up_at_any_end();
  warpfit::on_cpu::keep_threads_within_quota();
  std::unique_ptr<warpfit::distributed::Ranks> ranks;
  try {
    ranks = warpfit::distributed::join(argc, argv);
    return run(argc, argv, ranks.get());
  } catch (const std::bad_alloc&) {
    std::cerr << "warpfit: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "warpfit: " << error.what() << '\n';
  }
  return exit_bad_input;
}
