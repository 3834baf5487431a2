// One thread's search from one source after another.
//
// Each step expands about the nearest fifth of the waiting vertices, found by sampling (after the
// rho-stepping of Dong, Gu, Sun and Zhang). A few vertices are expanded twice, but there is no heap, no
// bucket width to choose, and no branch on a distance. A graph that makes it repeat itself is finished in
// Dijkstra's order. Either way each distance is the least sum along a route, added from the source, so the
// bits are the same.
#pragma once

#include <algorithm>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "apsp/relax/key.hpp"
#include "apsp/relax/waiting.hpp"

namespace warpfit::on_cpu {

template <class T>
class alignas(64) Search {
 public:
  using Key = apsp::Key<T>;

  static constexpr std::size_t bytes_per_vertex = sizeof(Key) + 3 * sizeof(std::uint32_t);

  /// `patience` is the vertices and arcs that one search may look at before it turns to a heap.
  Search(const apsp::Arcs& arcs, std::int64_t vertices, double limit, std::int64_t patience)
      : arcs_(arcs),
        vertices_(vertices),
        patience_(patience),
        unseen_(apsp::unseen_key<T>(limit)),
        memory_((vertices + 1) * bytes_per_vertex, Memory::host),
        keys_(reinterpret_cast<Key*>(memory_.as<char>().data)),
        waiting_(reinterpret_cast<std::uint32_t*>(keys_ + vertices + 1)),
        ready_(waiting_ + vertices + 1),
        reached_(ready_ + vertices + 1) {}

  /// Writes the distance to every vertex from the nearest of `sources`, which are distinct.
  template <class Answer>
  void fill(std::span<const std::uint32_t> sources, Answer* row) {
    run<false>(sources);
    const Key unseen = unseen_;
    Key* const keys = keys_;
    for (std::int64_t vertex = 0, end = vertices_; vertex < end; ++vertex) {
      const Key key = std::exchange(keys[vertex], unseen);
      row[vertex] = key < unseen ? static_cast<Answer>(apsp::distance_of<T>(key)) : unreachable<Answer>;
    }
    is_clean_ = true;
  }

  void fill(const apsp::Block& block, std::int64_t row) {
    block.rows.with_type<T>(
        [&]<class Answer>(Answer) { fill({block.sources + row, 1}, block.rows.row<Answer>(row)); });
  }

  /// Appends the vertices within the limit, ascending, and looks at no others. Returns their number.
  std::int64_t list(std::uint32_t source, std::vector<std::uint32_t>& vertices, std::vector<T>& distances) {
    run<true>({&source, 1});
    const std::span reached(reached_, reached_count_);
    std::ranges::sort(reached);
    vertices.insert(vertices.end(), reached.begin(), reached.end());
    for (const std::uint32_t vertex : reached) {
      distances.push_back(apsp::distance_of<T>(std::exchange(keys_[vertex], unseen_)));
    }
    is_clean_ = true;
    return std::ssize(reached);
  }

 private:
  template <bool lists>
  void run(std::span<const std::uint32_t> sources) {
    // The thread that uses the memory touches it first. Each search that ends leaves it clean.
    if (!std::exchange(is_clean_, false)) std::fill_n(keys_, vertices_, unseen_);
    waiting_count_ = reached_count_ = 0;
    for (const std::uint32_t source : sources) {
      keys_[source] = apsp::waiting_key(T{0});
      waiting_[waiting_count_++] = reached_[reached_count_++] = source;
    }
    for (std::int64_t looks = 0; waiting_count_ > 0;) {
      if (looks >= patience_) return finish_in_order<lists>();
      looks += static_cast<std::int64_t>(waiting_count_);
      looks += expand<lists>(take_nearest(keys_, waiting_, waiting_count_, ready_));
    }
  }

  /// Returns the number of arcs.
  template <bool lists>
  std::int64_t expand(std::span<const std::uint32_t> ready) {
    const auto [offsets, neighbours, untyped] = arcs_;
    const T* const weights = static_cast<const T*>(untyped);
    const Key unseen = unseen_;
    Key* const keys = keys_;
    std::uint32_t* waiting = waiting_ + waiting_count_;
    std::uint32_t* reached = reached_ + reached_count_;
    std::int64_t arcs = 0;
    for (std::size_t i = 0; i < ready.size(); ++i) {
      prefetch_arcs<T>(arcs_, ready.subspan(i));
      const std::uint32_t vertex = ready[i];
      const T distance = apsp::distance_of<T>(keys[vertex] &= ~Key{1});
      const std::int64_t end = offsets[vertex + 1];
      arcs += end - offsets[vertex];
      for (std::int64_t arc = offsets[vertex]; arc < end; ++arc) {
        const std::uint32_t next = neighbours[arc];
        const Key offer = apsp::waiting_key<T>(distance + weights[arc]);
        const Key old = keys[next];
        keys[next] = std::min(old, offer);
        *waiting = next;
        waiting += apsp::starts_waiting(old, offer);
        if constexpr (lists) {
          *reached = next;
          reached += (old == unseen) & (offer < old);
        }
      }
    }
    waiting_count_ = waiting - waiting_;
    reached_count_ = reached - reached_;
    return arcs;
  }

  /// A vertex in the heap does not count as waiting, so that each shorter offer queues it again.
  template <bool lists>
  void finish_in_order() {
    using Entry = std::pair<Key, std::uint32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> heap;
    for (;;) {
      for (const std::uint32_t vertex : std::span(waiting_, std::exchange(waiting_count_, 0))) {
        heap.emplace(keys_[vertex] &= ~Key{1}, vertex);
      }
      if (heap.empty()) return;
      const auto [key, vertex] = heap.top();
      heap.pop();
      if (key == keys_[vertex]) expand<lists>({&vertex, 1});
    }
  }

  apsp::Arcs arcs_;
  std::int64_t vertices_;
  std::int64_t patience_;
  Key unseen_;
  Buffer memory_;
  bool is_clean_ = false;

  // Each list has a spare place, because a vertex is written before it is known whether it belongs.
  Key* keys_;
  std::uint32_t* waiting_;
  std::uint32_t* ready_;
  std::uint32_t* reached_;
  std::size_t waiting_count_ = 0;
  std::size_t reached_count_ = 0;
};

}  // namespace warpfit::on_cpu
