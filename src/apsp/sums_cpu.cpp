// A row's centrality on the CPU. Eight columns are summed side by side, whatever the registers hold, so the
// bits are the same on every processor.
#include <algorithm>
#include <array>

#include "apsp/sides.hpp"
#include "core/side.hpp"
#include "primitives/registers.hpp"

namespace warpfit::on_cpu {
namespace {

constexpr int lanes = 8;

/// The entries that are widened at a time. They stay in the first cache.
constexpr std::int64_t chunk = 64 * lanes;

using Chunk = std::array<double, chunk>;
constexpr double infinite = apsp::infinity<double>;

/// Of the entries that are finite and not 0.
struct LaneSums {
  std::array<double, lanes> reached{}, total{}, harmonic{}, greatest{}, zeros{};
};

struct AddChunk {
  template <int bytes>
  [[gnu::always_inline]] static void run(const Chunk& entries, std::int64_t count, LaneSums& sums) {
    using Pack = typename Register<double, bytes>::Pack;
    const Pack none{};
    for (int lane = 0; lane < lanes; lane += Register<double, bytes>::lanes) {
      Pack reached = *reinterpret_cast<Pack*>(&sums.reached[lane]);
      Pack total = *reinterpret_cast<Pack*>(&sums.total[lane]);
      Pack harmonic = *reinterpret_cast<Pack*>(&sums.harmonic[lane]);
      Pack greatest = *reinterpret_cast<Pack*>(&sums.greatest[lane]);
      Pack zeros = none;
      for (std::int64_t i = lane; i < count; i += lanes) {
        const Pack entry = *reinterpret_cast<const Pack*>(&entries[i]);
        zeros += entry == none ? none + 1 : none;
        const Pack distance = entry == none ? none + infinite : entry;
        reached += distance < infinite ? none + 1 : none;
        total += distance < infinite ? distance : none;
        harmonic += 1 / distance;
        const Pack counted = distance < infinite ? distance : none - infinite;
        greatest = counted > greatest ? counted : greatest;
      }
      *reinterpret_cast<Pack*>(&sums.reached[lane]) = reached;
      *reinterpret_cast<Pack*>(&sums.total[lane]) = total;
      *reinterpret_cast<Pack*>(&sums.harmonic[lane]) = harmonic;
      *reinterpret_cast<Pack*>(&sums.greatest[lane]) = greatest;
      *reinterpret_cast<Pack*>(&sums.zeros[lane]) = zeros;
    }
  }
};

Centrality sum_row(const apsp::Frame& frame, apsp::Numbers numbers, std::int64_t row) {
  static const auto add_chunk =
      ForRegisters<AddChunk, const Chunk&, std::int64_t, LaneSums&>::of(register_widths().front());
  apsp::Sums sums;
  LaneSums by_lane;
  by_lane.greatest.fill(-infinite);
  alignas(64) Chunk entries;
  for (std::int64_t first = 0; first < frame.columns; first += chunk) {
    const std::int64_t count = std::min(chunk, frame.columns - first);
    numbers.scan(row * frame.columns + first, {0, count, 1},
                 [&](std::int64_t i, double distance) { entries[i] = distance; });
    std::fill(entries.begin() + count, entries.begin() + round_up(count, lanes), infinite);
    add_chunk(entries, round_up(count, lanes), by_lane);
    // A 0 counts unless it is the source's own.
    if (std::ranges::max(by_lane.zeros) == 0) continue;
    for (std::int64_t i = 0; i < count; ++i) {
      if (entries[i] == 0 && !frame.is_own(row, first + i)) sums.add(0);
    }
  }
  for (int lane = 0; lane < lanes; ++lane) {
    sums.join({static_cast<std::int64_t>(by_lane.reached[lane]), by_lane.total[lane], by_lane.greatest[lane],
               by_lane.harmonic[lane]});
  }
  return sums.result();
}

}  // namespace

void reduce_rows(Stream /*stream*/, const apsp::Frame& frame, apsp::Numbers numbers, Centrality* result) {
#pragma omp parallel for schedule(guided) num_threads(threads_for(frame.rows* frame.columns))
  for (std::int64_t row = 0; row < frame.rows; ++row) result[row] = sum_row(frame, numbers, row);
}

}  // namespace warpfit::on_cpu
