// When 16-bit lanes serve a matrix of 32-bit integers.
//
// Such lanes find every distance below `no_arc<std::uint16_t>`, and spoil no entry. So a cheap guess decides
// whether to try them, and a look at the result proves whether it is final.
#pragma once

#include <algorithm>
#include <cstdint>

#include "apsp/dense/close.hpp"
#include "core/side.hpp"

namespace warpfit::WARPFIT_SIDE {

inline constexpr std::uint32_t narrow_limit = apsp::no_arc<std::uint16_t>;
inline constexpr std::uint32_t wide_limit = apsp::no_arc<std::int32_t>;

/// Calls `f(top, bottom, left)` by a warp, for strips of 32 columns that cover the matrix.
template <class F>
void for_each_strip(Stream stream, std::int64_t n, F f) {
  constexpr std::int64_t height = 64;
  const std::int64_t across = divide_up(n, warp_size);
  for_each_warp(stream, across * divide_up(n, height), [=] WARPFIT_KERNEL(std::int64_t strip) {
    const std::int64_t top = strip / across * height;
    f(top, std::min(top + height, n), strip % across * warp_size);
  });
}

/// The greatest of some distances that is finite, and how many are not.
struct Spread {
  std::uint32_t greatest;
  std::uint32_t missing;
};

/// A few rounds of Bellman and Ford's method from the first vertex. Rounds may see each other's work.
inline Spread probe(Stream stream, apsp::Square<std::int32_t> matrix) {
  constexpr std::uint32_t rounds = 12;  // In a dense graph, few shortest paths have more arcs.
  const std::int64_t n = matrix.n;
  const Temporary<std::uint32_t> state(stream, 2 * n + 2);
  std::uint32_t* slack = state.data();  // `wide_limit` less the distance, so that zero is unreached.
  std::uint32_t* due = slack + n;       // The last round that must read the vertex's row.
  auto* spread = reinterpret_cast<Spread*>(due + n);
  for_each(stream, 2 * n + 2, [=] WARPFIT_KERNEL(std::int64_t i) {
    slack[i] = i == 0 ? +wide_limit : i == n ? 1 : 0;
  });
  for (std::uint32_t round = 1; round <= rounds; ++round) {
    for_each_strip(stream, n, [=] WARPFIT_KERNEL(std::int64_t top, std::int64_t bottom, std::int64_t left) {
      PerLane<std::int32_t> best{};
      for (std::int64_t i = top; i < bottom; ++i) {
        if (atomic_load(due + i) < round) continue;
        const auto here = static_cast<std::int32_t>(atomic_load(slack + i));
        const std::int32_t* row = matrix.entries + i * matrix.stride;
        each_lane(
            [&](int lane) { best[lane] = std::max(best[lane], here - row[std::min(left + lane, n - 1)]); });
      }
      each_lane([&](int lane) {
        const auto found = static_cast<std::uint32_t>(best[lane]);
        if (left + lane >= n || found <= atomic_load(slack + left + lane)) return;
        atomic_max(slack + left + lane, found);
        atomic_max(due + left + lane, round + 1);
      });
    });
  }
  for_each(stream, n, [=] WARPFIT_KERNEL(std::int64_t i) {
    if (slack[i] == 0) return void(atomic_add(&spread->missing, 1U));
    atomic_max(&spread->greatest, wide_limit - slack[i]);
  });
  return read(stream, spread);
}

/// A guess. Two vertices may lie twice as far apart as the first is from any, and more if few were reached.
inline bool looks_narrow(Stream stream, apsp::Square<std::int32_t> matrix) {
  const Spread spread = probe(stream, matrix);
  const std::int64_t reached = matrix.n - spread.missing;
  return reached > 1 && 2 * matrix.n * spread.greatest < reached * narrow_limit;
}

/// Whether narrow lanes found every distance. One that they missed, but no longer than it must be, is an
/// entry that they found plus an arc, and that arc's place holds an entry too.
inline bool is_final(Stream stream, apsp::Square<std::int32_t> matrix) {
  const Temporary<Spread> found(stream, 1);
  Spread* spread = found.data();
  fill(stream, spread, 0, sizeof *spread);
  for_each_strip(stream, matrix.n,
                 [=] WARPFIT_KERNEL(std::int64_t top, std::int64_t bottom, std::int64_t left) {
                   PerLane<std::uint32_t> finite{};
                   PerLane<std::uint32_t> any{};
                   for (std::int64_t i = top; i < bottom; ++i) {
                     each_lane([&](int lane) {
                       const std::uint32_t entry =
                           matrix.entries[i * matrix.stride + std::min(left + lane, matrix.n - 1)];
                       finite[lane] = std::max(finite[lane], entry < wide_limit ? entry : 0);
                       any[lane] = std::max(any[lane], entry);
                     });
                   }
                   const std::uint32_t greatest = lane_max([&](int lane) { return finite[lane]; });
                   const bool misses = lane_max([&](int lane) { return any[lane]; }) >= wide_limit;
                   one_lane([&] {
                     atomic_max(&spread->greatest, greatest);
                     if (misses) atomic_max(&spread->missing, 1U);
                   });
                 });
  const Spread all = read(stream, spread);
  return (all.missing == 0 ? all.greatest : 2 * all.greatest) < narrow_limit;
}

}  // namespace warpfit::WARPFIT_SIDE
