// A quarter of the real matrices, on which nothing may be tuned. Relatives resemble each other, so a family
// is held out whole.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace warpfit::bench {

inline bool is_held_out(std::string_view name) {
  static constexpr std::array families{
      "sherman",          // Fluid dynamics: 2 matrices.
      "cage",             // Chemistry: 2.
      "titan23_",         // Circuits: 2.
      "Dubcova",          // Finite elements: 1.
      "rail_",            // Finite elements: 1.
      "qp_",              // Optimization: 2.
      "graphchallenge_",  // Machine learning: 1.
      "luxembourg_osm",   // Roads: 1.
      "musae_",           // Social networks: 2.
      "gemsec_",          // Social networks, from the same authors: 1.
      "USA-road-",        // Graphs, from here on. Roads: 4.
      "email-",           // Letters: 2.
      "openflights",      // Flights: 2.
      "wing",             // A mesh.
  };
  return std::ranges::any_of(families, [&](std::string_view family) { return name.starts_with(family); });
}

}  // namespace warpfit::bench
