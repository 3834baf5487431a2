// Patterns that several sets draw on, at any size.
#pragma once

#include "inputs/csr.hpp"

namespace warpfit::bench {

struct Stencil {
  std::int32_t side;  ///< Nodes along each edge of the cube.
  int reach;          ///< The most axes along which a neighbour differs: 1 gives 7 points, 3 gives 27.
  std::int32_t unknowns = 1;  ///< A link between two nodes is a dense block of this size.
  double dropped = 0;         ///< The share of links left out, at random.
  bool flat = false;          ///< A square, and not a cube.
};

Csr stencil(const Stencil& shape);

/// A power-law graph of 2^scale vertices.
Csr rmat(int scale, std::size_t degree, bool pattern);

}  // namespace warpfit::bench
