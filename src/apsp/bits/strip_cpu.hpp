// One thread's search from a strip of sources.
#pragma once

#include <span>

#include "apsp/bits/hops.hpp"

namespace warpfit::on_cpu {

class alignas(64) StripSearch {
 public:
  /// Wider strips would share more of each arc, but leave the cache sooner.
  static constexpr int width = 256;

  StripSearch(const apsp::Graph& graph, const apsp::Hops& hops, int register_bytes);

  static std::size_t bytes_for(std::int64_t vertices, const apsp::Hops& hops);

  /// Fills at most `width` of the block's rows.
  void fill(const apsp::Block& block, std::span<const std::uint32_t> rows);

 private:
  struct Advance;
  template <class Answer>
  struct Write;

  apsp::Arcs arcs_;
  std::int64_t vertices_;
  apsp::Hops hops_;
  int register_bytes_;
  Buffer memory_;  ///< Only the planes that a search needs are ever touched.
};

}  // namespace warpfit::on_cpu
