// Breadth-first search from a strip of sources at once, a bit for each (after Then and others, "The More the
// Merrier", 2014). One operation on a word moves all its searches along an arc.
//
// Levels are not written as they are found, which would scatter over the answer. Each binary digit of the
// level has a plane of bits, shaped like the search's own. At the end the planes are read across, into whole
// rows.
#pragma once

#include <bit>
#include <optional>

#include "apsp/method.hpp"
#include "apsp/relax/outlook.hpp"
#include "apsp/relax/places.hpp"

namespace warpfit::apsp {

/// A problem whose arcs all weigh the same.
struct Hops {
  double weight = 1;
  std::uint32_t last_level = 0;  ///< No later one can exist, or lie within the limit.
  Outlook outlook;

  [[nodiscard]] int planes() const { return static_cast<int>(std::bit_width(last_level)); }
};

std::optional<Hops> hops_of(const Problem& problem);

/// What a strip of sources costs. A vertex is visited once for each level at which some of them reach it.
struct Visits {
  double vertices = 0;
  double arcs = 0;
  bool gathers_sources = false;  ///< It pays to make strips of sources that lie close together.
};

Visits visits_of(const Problem& problem, const Hops& hops, int strip);

}  // namespace warpfit::apsp
