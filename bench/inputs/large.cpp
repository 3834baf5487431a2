#include <algorithm>
#include <cstdlib>

#include "inputs/generators.hpp"
#include "inputs/random.hpp"

namespace warpfit::bench {
namespace {

struct Stencil {
  std::int32_t side;  ///< Nodes along each edge of the cube.
  int reach;          ///< The most axes along which a neighbour differs: 1 gives 7 points, 3 gives 27.
  std::int32_t unknowns = 1;  ///< A link between two nodes is a dense block of this size.
  double dropped = 0;         ///< The share of links left out, at random.
};

Csr stencil(const Stencil& shape) {
  const std::int32_t side = shape.side;
  const std::int32_t size = side * side * side * shape.unknowns;
  const auto inside = [=](std::int32_t coordinate) { return coordinate >= 0 && coordinate < side; };
  return from_rows(size, size, [&](std::int32_t row, auto emit) {
    const std::int32_t node = row / shape.unknowns;
    const std::int32_t x = node % side, y = node / side % side, z = node / side / side;
    for (int point = 0; point < 27; ++point) {
      const int dx = point % 3 - 1, dy = point / 3 % 3 - 1, dz = point / 9 - 1;
      if (std::abs(dx) + std::abs(dy) + std::abs(dz) > shape.reach) continue;
      if (!inside(x + dx) || !inside(y + dy) || !inside(z + dz)) continue;
      const std::int32_t other = node + dx + side * (dy + side * dz);
      if (other != node && random_unit(std::uint64_t{1000003} * node + other) < shape.dropped) continue;
      for (std::int32_t k = 0; k < shape.unknowns; ++k)
        emit(other * shape.unknowns + k, other == node ? 26 : -1);
    }
  });
}

Csr rmat(bool pattern) {
  constexpr int scale = 21;
  constexpr std::size_t degree = 32;
  const HostArray<Entry> edges(degree << scale, [=](std::size_t edge) {
    const auto [row, column] = kronecker_edge(edge, scale);
    return Entry{row, column, pattern ? 1 : random_unit(~edge)};
  });
  return from_entries(1 << scale, 1 << scale, edges, Duplicates::keep_one);
}

}  // namespace

std::vector<Generator> large_generators() {
  return {
      {"lap7", [] { return stencil({.side = 200, .reach = 1}); }, false},
      {"hpcg27", [] { return stencil({.side = 128, .reach = 3}); }, false},
      {"var27", [] { return with_random_values(stencil({.side = 128, .reach = 3})); }},
      {"fem3",
       [] { return with_random_values(stencil({.side = 72, .reach = 3, .unknowns = 3, .dropped = 0.35})); }},
      {"mesh", [] { return with_random_values(stencil({.side = 150, .reach = 3, .dropped = 0.5})); }},
      {"rmat21", [] { return rmat(false); }},
      {"rmat21p", [] { return rmat(true); }, false},
  };
}

}  // namespace warpfit::bench
