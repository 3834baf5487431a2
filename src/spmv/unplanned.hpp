#pragma once

#include <optional>

#include "warpfit/spmv.hpp"

namespace warpfit::spmv {

/// y = A x, straight from coordinates. y is in host memory, and of x's type. To sort them into any layout
/// takes several times as long as that. It does nothing, and returns nothing, unless the options are for one
/// product on the CPU with no candidate named.
std::optional<Explanation> multiply_unplanned(const MatrixView& matrix, const SpmvOptions& options, Array x,
                                              void* y);

}  // namespace warpfit::spmv
