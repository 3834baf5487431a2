// Relaxation on the CPU: each thread takes a source at a time.
#include <cmath>
#include <memory>
#include <string>

#include "apsp/relax/lanes.hpp"
#include "apsp/relax/outlook.hpp"
#include "apsp/relax/search_cpu.hpp"
#include "apsp/relax/threads.hpp"
#include "core/side.hpp"

namespace warpfit::on_cpu {
namespace {

using namespace apsp;

template <class T>
Reached reach(std::vector<Search<T>>& searches, const Block& block) {
  struct Part {
    std::vector<std::uint32_t> vertices;
    std::vector<T> distances;
  };
  // Longer parts would leave threads idle at the end, and shorter ones spend their time allocating.
  const std::int64_t part_rows = divide_up(block.count, 16 * std::ssize(searches));
  std::vector<Part> parts(divide_up(block.count, part_rows));
  Reached reached{std::vector<std::int64_t>(block.count + 1)};
  share_out(searches, std::ssize(parts), [&](Search<T>& search, std::int64_t i) {
    Part part;
    for (std::int64_t row = i * part_rows; row < std::min(block.count, (i + 1) * part_rows); ++row) {
      reached.offsets[row] = search.list(block.sources[row], part.vertices, part.distances);
    }
    parts[i] = std::move(part);
  });
  exclusive_sum(nullptr, reached.offsets.data(), block.count + 1);
  reached.vertices = Buffer(reached.offsets.back() * sizeof(std::uint32_t), Memory::host);
  reached.distances = Buffer(reached.offsets.back() * sizeof(T), Memory::host);
  share_out(searches, std::ssize(parts), [&](const Search<T>&, std::int64_t i) {
    const std::int64_t first = reached.offsets[i * part_rows];
    std::ranges::copy(parts[i].vertices, reached.vertices.as<std::uint32_t>().data + first);
    std::ranges::copy(parts[i].distances, reached.distances.as<T>().data + first);
  });
  return reached;
}

template <class T>
Method build_relax(const Problem& problem, int threads) {
  const Graph& graph = problem.graph;
  const auto searches = std::make_shared<std::vector<Search<T>>>();
  for (int thread = 0; thread < threads; ++thread) {
    searches->emplace_back(graph.out(Memory::host), graph.vertices, problem.limit, patience_for(graph));
  }
  Method method;
  method.fill = [searches](const Block& block) {
    share_out(*searches, block.count, [&](Search<T>& search, std::int64_t row) { search.fill(block, row); });
  };
  method.reach = [searches](const Block& block) { return reach(*searches, block); };
  method.batch = threads;
  method.description = "lists of arcs, and a search for each thread";
  method.bytes = threads * graph.vertices * Search<T>::bytes_per_vertex;
  return method;
}

Work work_of(const Problem& problem, const Outlook& outlook, int threads) {
  const auto rows = static_cast<double>(problem.rows);
  const double columns = problem.sparse ? outlook.vertices : static_cast<double>(problem.graph.vertices);
  const double each_column = problem.sparse ? 30 * std::log2(columns + 1) : 3;
  Work work;
  work.blocks = threads;
  work.bytes = rows * columns * bytes_of(problem.block_type);
  // A vertex costs a mispredicted end of its list, and the scans while it waits.
  work.instructions =
      std::ceil(rows / threads) * threads *
      (outlook.arcs * 16 + outlook.vertices * 150 + outlook.depth * 150 + columns * each_column);
  work.gathers = rows * outlook.vertices;
  work.gathered_bytes = arc_bytes(problem.graph);
  return work;
}

}  // namespace

void offer_relax(const Problem& problem, Candidates& candidates) {
  const Outlook outlook = outlook_of(problem);
  with_distance_type(problem.graph.type, [&]<class T>(T) {
    const auto bytes = static_cast<double>(problem.graph.vertices * Search<T>::bytes_per_vertex);
    const int threads = std::max(1, threads_within(problem, problem.rows, bytes));
    candidates.push_back({"relax threads=" + std::to_string(threads), work_of(problem, outlook, threads),
                          listing_us(problem) + streaming_us(problem.profile, threads * bytes, 1),
                          [&problem, threads] { return build_relax<T>(problem, threads); }, threads * bytes});
  });
  offer_lanes(problem, outlook, candidates);
}

}  // namespace warpfit::on_cpu
