// Relaxation on the GPU. A team of threads runs one search: a block, or for few sources several blocks.
#pragma once

#include <cmath>

#include "apsp/method.hpp"
#include "core/arithmetic.hpp"
#include "primitives/team.hpp"

namespace warpfit::on_gpu {

/// How a team chooses what to expand.
struct Pace {
  std::uint32_t width;       ///< So many vertices cost a round no more than one does, so they all go.
  int least_taken;           ///< Of each 32 that wait, when more do.
  int per_warp;              ///< The vertices whose arcs fill a warp.
  bool peeks;                ///< Most offers fail, so a load should go before the atomic.
  std::uint32_t hub_degree;  ///< Longer lists of arcs are shared among the warps of a block.
  bool has_hubs;
};

/// Narrower strips were never faster than both this and single searches.
inline constexpr int strip_width = 32;

/// A block for each search.
struct BlockTeams {
  int blocks;
  int threads;
  int width;                  ///< The sources of one search: 1 or `strip_width`.
  std::uint32_t shared_keys;  ///< The first vertices keep their keys in shared memory.
  double pairs_per_row;       ///< Expected.
};

/// What a block needs for each vertex in global memory, besides its key.
inline int list_bytes(const apsp::Problem& problem) { return std::isfinite(problem.limit) ? 12 : 8; }

/// What a block of so many threads needs besides its keys: room for hubs, and the heads of its queues.
constexpr int shared_bytes_before_keys(int threads) { return threads / 16 * 24 + 16 * threads; }

apsp::Method build_relax(const apsp::Problem& problem, Pace pace, BlockTeams teams);
apsp::Method build_lanes(const apsp::Problem& problem, Pace pace, BlockTeams teams);

/// A team of several blocks takes the sources in turn.
inline constexpr int wide_threads = 1024;
apsp::Method build_relax(const apsp::Problem& problem, Pace pace, Team team);

}  // namespace warpfit::on_gpu
