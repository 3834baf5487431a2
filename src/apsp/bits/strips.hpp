// Bit-parallel search on the GPU. A pass runs several strips side by side, level by level.
#pragma once

#include "apsp/bits/hops.hpp"
#include "core/arithmetic.hpp"
#include "primitives/team.hpp"

namespace warpfit::on_gpu {

struct Strips {
  static constexpr int word_sources = 64;
  static constexpr int piece_arcs = 16;  ///< Longer lists are cut, so that no thread lingers over a hub.
  static constexpr int piece_bytes = 16;
  static constexpr int block_threads = 512;
  static constexpr int blocks_per_multiprocessor = 2;

  int word_bits = 0;  ///< A vertex has 2^word_bits words in each strip.
  int count = 1;      ///< In a pass.
  bool gathers_sources = false;

  [[nodiscard]] constexpr int width() const { return word_sources << word_bits; }

  static std::int64_t most_pieces(const apsp::Features& graph) {
    return graph.vertices + graph.arcs / piece_arcs;
  }

  [[nodiscard]] std::size_t bytes(const apsp::Features& graph, const apsp::Hops& hops) const {
    return count *
               (graph.vertices * ((3 + hops.planes()) * width() / 8 + 1) + most_pieces(graph) * piece_bytes) +
           2 * piece_bytes;
  }
};

apsp::Method build_bits(const apsp::Problem& problem, const apsp::Hops& hops, Strips strips, Team team);

}  // namespace warpfit::on_gpu
