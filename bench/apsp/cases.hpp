// What bench_apsp runs: a graph, its sources and a limit, named by text such as "de2010:sources=100".
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "warpfit/device.hpp"
#include "warpfit/graph.hpp"

namespace warpfit::bench {

extern const char* const case_help;

struct Case {
  std::int64_t vertices = 0;
  Direction direction = Direction::directed;
  std::vector<std::uint32_t> from;
  std::vector<std::uint32_t> to;
  std::vector<double> weights;  ///< Empty for hop counts.

  Buffer matrix;  ///< Of a dense graph, in place of the edges: four bytes a weight, in host memory.
  bool is_integral = true;

  std::vector<std::uint32_t> sources;  ///< Empty for every vertex.
  double limit = HUGE_VAL;
  bool wants_pairs = false;

  [[nodiscard]] bool is_dense() const { return matrix.bytes() > 0; }
  [[nodiscard]] std::int64_t rows() const { return sources.empty() ? vertices : std::ssize(sources); }
  [[nodiscard]] std::uint32_t source(std::int64_t row) const {
    return sources.empty() ? static_cast<std::uint32_t>(row) : sources[row];
  }

  /// `weights` is `matrix`, or a copy of it in any memory.
  [[nodiscard]] GraphView view(const Buffer& weights) const;
};

/// A file's name may leave out its folder, if that is one of `data`, and its extensions.
Case make_case(const std::string& text, const std::vector<std::string>& data);

}  // namespace warpfit::bench
