// The steps from a problem to a packed layout with its kernel.
#pragma once

#include "spmv/packed/seeds.hpp"
#include "spmv/problem.hpp"

namespace warpfit::WARPFIT_SIDE {

struct Packed {
  PackedView view;
  ValueView values;
};

struct PackedLaunch {
  int warps = 1;
  int unroll = 8;
};

Packed pack(const Problem& problem, Blocking blocking, spmv::Layout& layout);

void set_packed_kernel(const Packed& packed, PackedLaunch launch, spmv::Layout& layout);

}  // namespace warpfit::WARPFIT_SIDE
