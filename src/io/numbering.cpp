// Small numbers index an array. Other ids are dealt to shards by their hash, so that each thread fills
// tables of its own, and only the distinct ids are sorted.
#include "io/numbering.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <deque>
#include <functional>
#include <utility>

#include "io/cells.hpp"
#include "io/chunks.hpp"
#include "io/text.hpp"

namespace warpfit::io {
namespace {

/// Edges for one task: enough to hide the cost of handing it out.
constexpr std::size_t block_edges = std::size_t{1} << 15;

std::size_t count_blocks(std::size_t edges) { return (edges + block_edges - 1) / block_edges; }

template <class Visit>
void each_block(std::size_t edges, const Visit& visit) {
  parallel_for(count_blocks(edges),
               [&](std::size_t i) { visit(i * block_edges, std::min((i + 1) * block_edges, edges)); });
}

std::uint64_t hash(std::uint64_t id) { return mix_bits(id); }
std::uint64_t hash(std::string_view id) { return std::hash<std::string_view>()(id); }

std::uint64_t sort_key(std::uint64_t id) { return id; }
auto sort_key(std::string_view id) { return name_order(id); }

/// Numbers ids in the order that they come, by open addressing.
template <class Id>
class IdTable {
 public:
  IdTable() { grow(); }

  void prefetch(std::uint32_t id_hash) const { __builtin_prefetch(&slots_[id_hash & (slots_.size() - 1)]); }

  /// Of the name that the id will most likely be compared with, once its slot has come.
  void prefetch_name(std::uint32_t id_hash) const {
    __builtin_prefetch(slots_[id_hash & (slots_.size() - 1)].id.data());
  }

  std::uint32_t number(Id id, std::uint32_t id_hash) {
    if (2 * ids_.size() >= slots_.size()) grow();
    Slot& slot = find(id, id_hash);
    if (slot.number == 0) {
      ids_.push_back(keep(id));
      slot = {ids_.back(), id_hash, static_cast<std::uint32_t>(ids_.size())};
    }
    return slot.number - 1;
  }

  [[nodiscard]] const std::vector<Id>& ids() const { return ids_; }

 private:
  struct Slot {
    Id id{};
    std::uint32_t hash = 0;
    std::uint32_t number = 0;  ///< From 1. An empty slot has 0.
  };

  /// Names are compared far sooner side by side than scattered through the file.
  Id keep(Id id) {
    if constexpr (std::is_integral_v<Id>) {
      return id;
    } else {
      return names_.emplace_back(id);
    }
  }

  Slot& find(Id id, std::uint32_t id_hash) {
    for (std::size_t at = id_hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.number == 0 || (slot.hash == id_hash && slot.id == id)) return slot;
    }
  }

  void grow() {
    const auto old = std::exchange(slots_, std::vector<Slot>(std::max<std::size_t>(2 * slots_.size(), 64)));
    for (const Slot& slot : old) {
      if (slot.number != 0) find(slot.id, slot.hash) = slot;
    }
  }

  std::vector<Slot> slots_;
  std::vector<Id> ids_;
  std::deque<std::string> names_;
};

/// One end of every edge: its id, the shard that numbers it, and its number.
template <class Id>
struct Side {
  const Storage<Id>& ids;
  Storage<std::uint32_t>& numbers;
  Storage<unsigned char> shards = Storage<unsigned char>(ids.size());
};

template <class Id>
void number_shard(Side<Id>& side, int shard, IdTable<Id>& table) {
  const unsigned char* const begin = side.shards.data();
  const std::size_t edges = side.ids.size();
  std::array<std::size_t, 32> batch{};  // A shard's ids lie far apart, so their misses should overlap.
  std::array<std::uint32_t, batch.size()> hashes{};
  for (std::size_t k = 0; k < edges;) {
    std::size_t count = 0;
    while (count < batch.size() && k < edges) {
      const auto* next = static_cast<const unsigned char*>(std::memchr(begin + k, shard, edges - k));
      k = next == nullptr ? edges : next - begin + 1;
      if (next != nullptr) batch[count++] = k - 1;
    }
    if constexpr (!std::is_integral_v<Id>) {
      for (std::size_t i = 0; i < count; ++i) __builtin_prefetch(side.ids[batch[i]].data());
    }
    for (std::size_t i = 0; i < count; ++i) table.prefetch(hashes[i] = hash(side.ids[batch[i]]));
    if constexpr (!std::is_integral_v<Id>) {
      for (std::size_t i = 0; i < count; ++i) table.prefetch_name(hashes[i]);
    }
    for (std::size_t i = 0; i < count; ++i)
      side.numbers[batch[i]] = table.number(side.ids[batch[i]], hashes[i]);
  }
}

/// Where some cells double their quotes and others do not, undoing that may reorder names or make two equal.
void restore_order(std::vector<std::string>& names, Graph& graph) {
  const auto is_misplaced = [](const std::string& a, const std::string& b) {
    return (a.find('"') != a.npos || b.find('"') != b.npos) && name_order(a) >= name_order(b);
  };
  if (std::ranges::adjacent_find(names, is_misplaced) == names.end()) return;
  const std::vector<std::string> old = names;
  std::ranges::sort(names, {}, name_order);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<std::uint32_t> vertex_of(old.size());
  for (std::size_t i = 0; i < old.size(); ++i)
    vertex_of[i] = std::ranges::lower_bound(names, name_order(old[i]), {}, name_order) - names.begin();
  for (auto* ends : {&graph.from, &graph.to}) {
    for (std::uint32_t& vertex : *ends) vertex = vertex_of[vertex];
  }
}

template <class Id>
VertexIds make_ids(const std::vector<Id>& sorted, Graph& graph) {
  if constexpr (std::is_integral_v<Id>) {
    return VertexIds(std::vector<std::uint64_t>(sorted.begin(), sorted.end()));
  } else {
    std::vector<std::string> names(sorted.size());
    std::ranges::transform(sorted, names.begin(), unescape);
    restore_order(names, graph);
    return VertexIds(std::move(names));
  }
}

/// Each id's key with its place. The shards that begin at `starts` are sorted side by side, and then merged.
template <class Id>
auto sorted_with_places(const std::vector<Id>& ids, std::vector<std::size_t> starts) {
  const std::size_t shards = starts.size();
  starts.push_back(ids.size());
  std::vector<std::pair<decltype(sort_key(Id())), std::size_t>> order(ids.size());
  const auto start_of = [&](std::size_t shard) { return order.begin() + starts[std::min(shard, shards)]; };
  parallel_for(shards, [&](std::size_t shard) {
    for (std::size_t i = starts[shard]; i < starts[shard + 1]; ++i) order[i] = {sort_key(ids[i]), i};
    std::sort(start_of(shard), start_of(shard + 1));
  });
  for (std::size_t width = 1; width < shards; width *= 2) {
    parallel_for(shards, [&](std::size_t shard) {
      if (shard % (2 * width) == 0)
        std::inplace_merge(start_of(shard), start_of(shard + width), start_of(shard + 2 * width));
    });
  }
  return order;
}

template <class Id>
void number_by_hash(const Ends<Id>& ends, Graph& graph) {
  const std::size_t edges = ends.from.size();
  const std::size_t shards = std::min<std::size_t>({count_blocks(edges), 4U * omp_get_max_threads(), 256});
  graph.from.resize(edges);
  graph.to.resize(edges);
  std::array sides{Side<Id>{ends.from, graph.from}, Side<Id>{ends.to, graph.to}};
  each_block(edges, [&](std::size_t first, std::size_t last) {
    for (auto& side : sides) {
      for (std::size_t k = first; k < last; ++k) side.shards[k] = (hash(side.ids[k]) >> 32) * shards >> 32;
    }
  });
  std::vector<IdTable<Id>> tables(shards);
  parallel_for(shards, [&](std::size_t shard) {
    IdTable<Id> table;  // Its own, and not in a cache line with another thread's.
    for (auto& side : sides) number_shard(side, static_cast<int>(shard), table);
    tables[shard] = std::move(table);
  });

  std::vector<std::size_t> shard_starts;
  std::vector<Id> unsorted;
  for (const auto& table : tables) {
    shard_starts.push_back(unsorted.size());
    unsorted.insert(unsorted.end(), table.ids().begin(), table.ids().end());
  }
  if (unsorted.size() > max_dimension) throw LimitError(join("there are over ", max_dimension, " vertices"));
  const auto order = sorted_with_places(unsorted, shard_starts);
  std::vector<std::uint32_t> vertex_of(order.size());
  std::vector<Id> sorted(order.size());
  for (std::size_t vertex = 0; vertex < order.size(); ++vertex) {
    vertex_of[order[vertex].second] = vertex;
    sorted[vertex] = unsorted[order[vertex].second];
  }
  each_block(edges, [&](std::size_t first, std::size_t last) {
    for (auto& side : sides) {
      for (std::size_t k = first; k < last; ++k) {
        side.numbers[k] = vertex_of[shard_starts[side.shards[k]] + side.numbers[k]];
      }
    }
  });
  graph.ids = make_ids(sorted, graph);
}

std::uint32_t find_largest(const Ends<std::uint32_t>& ends) {
  std::vector<std::uint32_t> largest(count_blocks(ends.from.size()));
  each_block(ends.from.size(), [&](std::size_t first, std::size_t last) {
    std::uint32_t id = 0;
    for (std::size_t k = first; k < last; ++k) id = std::max(id, std::max(ends.from[k], ends.to[k]));
    largest[first / block_edges] = id;
  });
  return std::ranges::max(largest);
}

}  // namespace

void number_vertices(Ends<std::uint32_t> ends, Graph& graph) {
  const std::size_t edges = ends.from.size();
  const std::size_t range = std::size_t{find_largest(ends)} + 1;
  if (range > 16 * edges + 4096) {  // A bit and a half for each id in range would outweigh a hash table.
    return number_by_hash(ends, graph);
  }

  // A bit for each id stays in the cache, and an id's vertex is the count of the bits below it.
  std::vector<std::uint64_t> used((range + 63) / 64);
  each_block(edges, [&](std::size_t first, std::size_t last) {
    for (const auto* side : {ends.from.data(), ends.to.data()}) {
      for (std::size_t k = first; k < last; ++k) {
        const std::atomic_ref word(used[side[k] / 64]);
        const std::uint64_t bit = std::uint64_t{1} << side[k] % 64;
        if ((word.load(std::memory_order_relaxed) & bit) == 0) word.fetch_or(bit, std::memory_order_relaxed);
      }
    }
  });
  std::vector<std::uint32_t> used_before;
  std::vector<std::uint64_t> ids;
  for (std::size_t word = 0; word < used.size(); ++word) {
    used_before.push_back(ids.size());
    for (auto bits = used[word]; bits != 0; bits &= bits - 1)
      ids.push_back(64 * word + std::countr_zero(bits));
  }
  const std::uint32_t least = ids.front();
  const bool has_gaps = least + ids.size() != range;
  each_block(least > 0 || has_gaps ? edges : 0, [&](std::size_t first, std::size_t last) {
    for (auto* side : {ends.from.data(), ends.to.data()}) {
      for (std::size_t k = first; k < last; ++k) {
        const std::uint32_t id = side[k];
        const std::uint64_t below = (std::uint64_t{1} << id % 64) - 1;
        side[k] = has_gaps ? used_before[id / 64] + std::popcount(used[id / 64] & below) : id - least;
      }
    }
  });
  graph.ids = has_gaps ? VertexIds(std::move(ids)) : VertexIds(least, std::ssize(ids));
  graph.from = std::move(ends.from);
  graph.to = std::move(ends.to);
}

void number_vertices(const Ends<std::uint64_t>& ends, Graph& graph) { number_by_hash(ends, graph); }

void number_vertices(const Ends<std::string_view>& ends, Graph& graph) { number_by_hash(ends, graph); }

}  // namespace warpfit::io
