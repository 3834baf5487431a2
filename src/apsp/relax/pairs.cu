#include <algorithm>
#include <utility>

#include "apsp/relax/outlook.hpp"
#include "apsp/relax/pairs.hpp"
#include "core/side.hpp"

namespace warpfit::on_gpu {
namespace {

using namespace apsp;

/// Sorts by vertex and then by row, and copies the result to the host.
void bring_in_order(const Block& block, const Features& graph, Pairs pairs, Reached& reached) {
  const std::int64_t total = reached.offsets.back();
  const int words = bytes_of(graph.type) / 4;
  const Temporary<std::uint32_t> spare(block.stream, (2 + words) * total);
  std::uint32_t* const order = spare.data();
  std::uint32_t* const keys = order + total;
  std::uint32_t* const distances = keys + total;
  for_each(block.stream, total, [=] __device__(std::int64_t i) { keys[order[i] = i] = pairs.vertices[i]; });
  sort_pairs(block.stream, keys, order, total, bits_for(graph.vertices));
  for_each(block.stream, total, [=] __device__(std::int64_t i) { keys[i] = pairs.rows[order[i]]; });
  sort_pairs(block.stream, keys, order, total, bits_for(block.count));
  for_each(block.stream, total, [=] __device__(std::int64_t i) {
    keys[i] = pairs.vertices[order[i]];
    const auto* const from =
        static_cast<const std::uint32_t*>(pairs.distances) + std::int64_t{order[i]} * words;
    for (int word = 0; word < words; ++word) distances[i * words + word] = from[word];
  });
  reached.vertices = Buffer(total * sizeof *keys, Memory::host);
  reached.distances = Buffer(total * words * sizeof *distances, Memory::host);
  copy(block.stream, reached.vertices.as<char>().data, keys, reached.vertices.bytes());
  copy_bytes(reached.distances.as<char>().data, distances, reached.distances.bytes(), block.stream);
}

}  // namespace

Reached PairCollector::operator()(const Block& block) {
  Reached reached{std::vector<std::int64_t>(block.count + 1)};
  const std::size_t offset_bytes = reached.offsets.size() * sizeof(std::int64_t);
  const Temporary<std::int64_t> sizes(block.stream, block.count + 1);
  const double hoped = std::min<double>(2 * pairs_per_row_, graph_.vertices) * block.count;
  for (auto room = static_cast<std::int64_t>(std::min<double>(hoped, INT32_MAX));;) {
    const Temporary<std::uint32_t> lists(block.stream, 2 * room);
    const Temporary<char> distances(block.stream, room * bytes_of(graph_.type));
    const Pairs pairs{sizes.data(), room, lists.data(), lists.data() + room, distances.data()};
    fill(block.stream, sizes.data() + block.count, 0, sizeof(std::int64_t));
    launch_(block, pairs);
    exclusive_sum(block.stream, sizes.data(), block.count + 1);
    copy_bytes(reached.offsets.data(), sizes.data(), offset_bytes, block.stream);
    const std::int64_t total = reached.offsets.back();
    if (total > UINT32_MAX) {
      throw LimitError("a block of rows has more than 2^32 pairs within the limit; set a smaller budget");
    }
    pairs_per_row_ = static_cast<double>(total) / static_cast<double>(block.count);
    if (total <= std::exchange(room, total)) {
      bring_in_order(block, graph_, pairs, reached);
      return reached;
    }
  }
}

}  // namespace warpfit::on_gpu
