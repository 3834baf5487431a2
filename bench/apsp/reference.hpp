// Rows of the answer by Dijkstra's method in f64, which shares no code with the library.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "apsp/cases.hpp"

namespace warpfit::bench {

/// Some rows of an answer, by their numbers. No route is infinity.
using SampledRows = std::map<std::int64_t, std::vector<double>>;

class Reference {
 public:
  /// Computes the first row, the last, and others at random, up to `samples` in all.
  Reference(const Case& graph, int samples);

  [[nodiscard]] const SampledRows& rows() const { return rows_; }

  /// The first entry that differs by more than rounding in the answer's type, or an empty string.
  [[nodiscard]] std::string first_error(const SampledRows& found, ElementType type) const;

  /// For peers, as raw little-endian arrays: vertices, arcs and sources as i64, and the limit as f64; offsets
  /// (i64), weights (f64), neighbours and sources (u32); then the first row (f64).
  void save(const std::string& path) const;

 private:
  struct Arc {
    std::uint32_t to;
    double weight;
    auto operator<=>(const Arc&) const = default;
  };

  void list_arcs();
  [[nodiscard]] std::vector<double> search_lists(std::uint32_t source) const;

  const Case& graph_;
  std::vector<std::vector<Arc>> arcs_;
  SampledRows rows_;
};

}  // namespace warpfit::bench
