// Relaxation on the CPU from a strip of sources at once. A vertex's distances fill one cache line, a lane for
// each source, and it is expanded when any of them has shrunk.
#pragma once

#include <span>

#include "apsp/relax/outlook.hpp"

namespace warpfit::on_cpu {

inline constexpr int line_bytes = 64;

/// Sweeps read memory in order, but take a pass for each turn of a route against the vertices' numbering.
enum class LaneOrder : std::uint8_t { sweeps, nearest_first };

template <class T>
class alignas(line_bytes) LaneSearch {
 public:
  static constexpr int width = line_bytes / sizeof(T);
  static constexpr std::size_t bytes_per_vertex = line_bytes + sizeof(T) + 2 * sizeof(std::uint32_t);

  /// `patience` is the vertices and arcs that one strip may look at.
  LaneSearch(const apsp::Arcs& arcs, std::int64_t vertices, double limit, LaneOrder order,
             std::int64_t patience, int register_bytes);

  /// Fills at most `width` of the block's rows, unless patience runs out first.
  [[nodiscard]] bool fill(const apsp::Block& block, std::span<const std::uint32_t> rows);

 private:
  struct Kernel;

  apsp::Arcs arcs_;
  std::int64_t vertices_;
  T unseen_;
  LaneOrder order_;
  std::int64_t patience_;
  int register_bytes_;
  Buffer lines_;
  Buffer keys_;
  Buffer lists_;
};

void offer_lanes(const apsp::Problem& problem, const apsp::Outlook& outlook, apsp::Candidates& candidates);

}  // namespace warpfit::on_cpu
