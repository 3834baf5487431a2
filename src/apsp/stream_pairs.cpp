// Streams the pairs within the limit: those that the method lists itself, or else the finite entries of rows.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "apsp/delivery.hpp"
#include "core/element.hpp"
#include "core/side.hpp"

namespace warpfit::apsp {
namespace {

using Take = std::function<void(const PairBlock&)>;

/// More pairs in a block gain nothing.
constexpr std::int64_t good_pairs = 1 << 23;

constexpr std::int64_t pair_bytes = 24;

void stream_compacted(Solver& solver, RowRanges ranges, const Take& take) {
  const Reduced& reduced = solver.reduced();
  const auto [memory, stream] = reduced.home;
  const int bytes = bytes_of(reduced.answer);
  const std::int64_t step = solver.block_rows(2 * bytes + 4, false);
  std::array<Scratch, 3> on_host;
  const Buffer rows(step * reduced.columns() * bytes, memory, stream);
  for (const auto [first, count] : start_run(solver, ranges, step)) {
    solver.write({first, count, rows.as<char>().data});
    const Compacted kept = WARPFIT_IN(memory, compact)(
        stream, {{rows.as<char>().data, reduced.answer}, count, reduced.columns()});
    const auto fetch = [&](const Buffer& buffer, Scratch& scratch) -> const void* {
      if (memory == Memory::host) return buffer.as<char>().data;
      void* here = scratch.take(buffer.bytes(), Memory::host);
      copy_bytes(here, buffer.as<char>().data, buffer.bytes(), stream);
      return here;
    };
    const std::size_t pairs = kept.columns.as<std::uint32_t>().size;
    take({first,
          count,
          {static_cast<const std::int64_t*>(fetch(kept.offsets, on_host[0])),
           static_cast<std::size_t>(count + 1)},
          {static_cast<const std::uint32_t*>(fetch(kept.columns, on_host[1])), pairs},
          array_of(fetch(kept.values, on_host[2]), pairs, Memory::host, reduced.answer)});
  }
}

/// Turns a method's pairs into the caller's.
class Translator {
 public:
  explicit Translator(const Reduced& reduced) : reduced_(reduced) {
    if (!reduced.targets) return;
    starts_.resize(reduced.first_copy() + 1);
    for (const std::uint32_t target : *reduced.targets) ++starts_[target];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    places_.resize(reduced.targets->size());
    for (std::int64_t column = std::ssize(places_) - 1; column >= 0; --column)
      places_[--starts_[(*reduced.targets)[column]]] = column;
  }

  template <class T, class Answer>
  void hand_over(std::int64_t first, const Reached& reached, const Take& take) const {
    const std::int64_t rows = std::ssize(reached.offsets) - 1;
    std::vector<std::int64_t> offsets(rows + 1);
    const int threads = on_cpu::threads_for(4 * reached.offsets.back());
#pragma omp parallel for schedule(dynamic, 16) num_threads(threads)
    for (std::int64_t row = 0; row < rows; ++row) {
      for_each_pair<T>(first, row, reached, [&](std::uint32_t, T) { ++offsets[row]; });
    }
    on_cpu::exclusive_sum(nullptr, offsets.data(), rows + 1);
    const Buffer columns(offsets.back() * sizeof(std::uint32_t), Memory::host);
    const Buffer distances(offsets.back() * sizeof(Answer), Memory::host);
    bool overflows = false;
#pragma omp parallel num_threads(threads) reduction(|| : overflows)
    {
      std::vector<std::pair<std::uint32_t, T>> pairs;
#pragma omp for schedule(dynamic, 16)
      for (std::int64_t row = 0; row < rows; ++row) {
        pairs.clear();
        for_each_pair<T>(first, row, reached,
                         [&](std::uint32_t column, T distance) { pairs.emplace_back(column, distance); });
        if (!std::ranges::is_sorted(pairs)) std::ranges::sort(pairs);
        for (std::int64_t place = offsets[row]; const auto& [column, distance] : pairs) {
          columns.as<std::uint32_t>().data[place] = column;
          distances.as<Answer>().data[place++] = narrowed<Answer>(Wide<T>{distance}, overflows);
        }
      }
    }
    if (overflows) refuse_overflow(reduced_.answer);
    take({first, rows, offsets, columns.as<std::uint32_t>(), distances.as<Answer>()});
  }

 private:
  /// Calls `f(column, distance)`. A terminal is at distance 0 from its copy, whatever route leads back to it.
  template <class T, class F>
  void for_each_pair(std::int64_t first, std::int64_t row, const Reached& reached, F f) const {
    const std::uint32_t source = reduced_.sources[first + row];
    const std::uint32_t self = reduced_.original(source);
    const std::uint32_t* vertices = reached.vertices.as<std::uint32_t>().data;
    const T* distances = reached.distances.as<T>().data;
    for (std::int64_t i = reached.offsets[row]; i < reached.offsets[row + 1]; ++i) {
      if ((vertices[i] == self && source != self) || static_cast<double>(distances[i]) > reduced_.limit)
        continue;
      const std::uint32_t vertex = vertices[i] == source ? self : vertices[i];
      if (!reduced_.targets) {
        f(vertex, distances[i]);
      } else {
        for (std::int64_t k = starts_[vertex]; k < starts_[vertex + 1]; ++k) f(places_[k], distances[i]);
      }
    }
  }

  const Reduced& reduced_;
  std::vector<std::int64_t> starts_;  ///< Of each vertex's places among the targets.
  std::vector<std::uint32_t> places_;
};

// A block is sized by the pairs of the one before, and grows only by steps, since rows may differ widely.
void stream_reached(Solver& solver, RowRanges ranges, const Take& take) {
  constexpr std::int64_t most_rows = 4096;  // Enough to fill a GPU. More could hold a far larger surprise.
  const Reduced& reduced = solver.reduced();
  const Translator translator(reduced);
  const std::int64_t pairs = std::min<std::int64_t>(good_pairs, solver.block_budget() / pair_bytes);
  const std::int64_t safe_rows = sure_pair_rows(solver);
  const std::int64_t least_rows = std::min(safe_rows, solver.batch());
  std::int64_t wanted = least_rows;
  const auto hand_over = [&](std::int64_t first, std::int64_t count) {
    const Reached reached = solver.reach(first, count);
    with_distance_type(reduced.graph.type, [&]<class T>(T) {
      with_distance_type(reduced.answer, [&]<class Answer>(Answer) {
        translator.hand_over<T, Answer>(first, reached, take);
      });
    });
    wanted = std::clamp(count * pairs / std::max<std::int64_t>(reached.offsets.back(), 1), least_rows,
                        std::clamp(4 * count, least_rows, std::max(safe_rows, most_rows)));
    return count;
  };
  for (const auto [first, count] : start_run(solver, ranges, reduced.rows())) {
    for (std::int64_t done = 0; done < count;)
      done += hand_over(first + done, std::min(wanted, count - done));
  }
}

}  // namespace

std::int64_t sure_pair_rows(const Solver& solver) {
  return std::max<std::int64_t>(1, solver.block_budget() / pair_bytes / solver.reduced().graph.vertices);
}

void stream_pairs(Solver& solver, RowRanges ranges, const Take& take) {
  solver.reaches() ? stream_reached(solver, ranges, take) : stream_compacted(solver, ranges, take);
}

}  // namespace warpfit::apsp
