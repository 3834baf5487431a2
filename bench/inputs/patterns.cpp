#include "inputs/patterns.hpp"

#include <cstdlib>

#include "inputs/random.hpp"

namespace warpfit::bench {

Csr stencil(const Stencil& shape) {
  const std::int32_t side = shape.side;
  const std::int32_t size = side * side * (shape.flat ? 1 : side) * shape.unknowns;
  const auto inside = [=](std::int32_t coordinate) { return coordinate >= 0 && coordinate < side; };
  return from_rows(size, size, [&](std::int32_t row, auto emit) {
    const std::int32_t node = row / shape.unknowns;
    const std::int32_t x = node % side, y = node / side % side, z = node / side / side;
    for (int point = 0; point < 27; ++point) {
      const int dx = point % 3 - 1, dy = point / 3 % 3 - 1, dz = point / 9 - 1;
      if (std::abs(dx) + std::abs(dy) + std::abs(dz) > shape.reach || (shape.flat && dz != 0)) continue;
      if (!inside(x + dx) || !inside(y + dy) || !inside(z + dz)) continue;
      const std::int32_t other = node + dx + side * (dy + side * dz);
      if (other != node && random_unit(std::uint64_t{1000003} * node + other) < shape.dropped) continue;
      for (std::int32_t k = 0; k < shape.unknowns; ++k)
        emit(other * shape.unknowns + k, other == node ? 26 : -1);
    }
  });
}

Csr rmat(int scale, std::size_t degree, bool pattern) {
  const HostArray<Entry> edges(degree << scale, [=](std::size_t edge) {
    const auto [row, column] = kronecker_edge(edge, scale);
    return Entry{row, column, pattern ? 1 : random_unit(~edge)};
  });
  return from_entries(1 << scale, 1 << scale, edges, Duplicates::keep_one);
}

}  // namespace warpfit::bench
