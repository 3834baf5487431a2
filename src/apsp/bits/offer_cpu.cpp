// Bit-parallel search on the CPU: each thread takes a strip of sources at a time.
#include <cmath>
#include <memory>
#include <string>

#include "apsp/bits/strip_cpu.hpp"
#include "apsp/relax/threads.hpp"
#include "core/arithmetic.hpp"
#include "primitives/registers.hpp"

namespace warpfit::on_cpu {
namespace {

using namespace apsp;

/// Strips are narrowed until each thread has as many: a search costs little less, but its rows do.
std::int64_t strips_for(std::int64_t rows, std::int64_t threads) {
  return std::min(rows, round_up(divide_up(rows, StripSearch::width), threads));
}

Method build_bits(const Problem& problem, const Hops& hops, bool gathers_sources, int threads) {
  const auto searches = std::make_shared<std::vector<StripSearch>>();
  for (int i = 0; i < threads; ++i) searches->emplace_back(problem.graph, hops, register_widths().front());
  std::vector<std::uint32_t> ranks;
  if (gathers_sources) ranks = ranks_by_place(problem.graph, StripSearch::width);
  Method method;
  method.batch = threads * StripSearch::width;
  if (gathers_sources) method.batch = batch_for_gathering(problem, method.batch);
  method.description =
      "lists of arcs, and a strip of " + std::to_string(StripSearch::width) + " bits for each thread";
  method.bytes =
      threads * StripSearch::bytes_for(problem.graph.vertices, hops) + ranks.size() * sizeof ranks[0];
  method.fill = [searches, ranks = std::move(ranks)](const Block& block) {
    const std::vector<std::uint32_t> rows = rows_by_rank(block, ranks);
    // Whole strips keep to the balls, and only the last turn is shared out.
    const std::int64_t threads = std::ssize(*searches);
    const std::int64_t whole = block.count / (threads * StripSearch::width) * threads;
    const std::int64_t rest = block.count - whole * StripSearch::width;
    const std::int64_t narrow = strips_for(rest, threads);
    const auto start = [&](std::int64_t strip) {
      return strip <= whole ? strip * StripSearch::width
                            : block.count - rest + rest * (strip - whole) / narrow;
    };
    share_out(*searches, whole + narrow, [&](StripSearch& search, std::int64_t strip) {
      search.fill(block, {rows.data() + start(strip), rows.data() + start(strip + 1)});
    });
  };
  return method;
}

}  // namespace

void offer_bits(const Problem& problem, Candidates& candidates) {
  const std::optional<Hops> hops = hops_of(problem);
  if (!hops) return;
  const auto vertices = static_cast<double>(problem.graph.vertices);
  const auto bytes = static_cast<double>(StripSearch::bytes_for(problem.graph.vertices, *hops));
  const int threads = threads_within(problem, problem.rows, bytes);
  if (threads == 0) return;
  const std::int64_t strips = strips_for(problem.rows, threads);
  const Visits visits = visits_of(problem, *hops, static_cast<int>(divide_up(problem.rows, strips)));
  const double digits = std::log2(hops->outlook.depth + 1) + 1;
  const double entries = static_cast<double>(problem.rows) * vertices;
  Work work;
  work.blocks = threads;
  work.bytes =
      entries * bytes_of(problem.block_type) + strips * vertices * (2 + digits) * StripSearch::width / 4;
  work.instructions = strips * (visits.arcs * 20 + visits.vertices * (50 + 8 * digits) +
                                hops->outlook.depth * vertices / 16) +
                      entries * (40 + 6 * digits) / register_widths().front() * 4;
  work.gathers = strips * visits.vertices;
  work.gathered_bytes = threads * vertices * (3 + digits) * StripSearch::width / 8;
  const double setup_us = listing_us(problem) + (visits.gathers_sources ? ranking_us(problem.graph) : 0) +
                          streaming_us(problem.profile, work.gathered_bytes, 1);
  candidates.push_back({"bits threads=" + std::to_string(threads), work, setup_us,
                        [&problem, hops = *hops, visits, threads] {
                          return build_bits(problem, hops, visits.gathers_sources, threads);
                        },
                        threads * bytes});
}

}  // namespace warpfit::on_cpu
