#pragma once

#include "core/csr.hpp"

namespace warpfit::on_cpu {

/// What a GPU would hold beside its layout while it built that from `csr`, the validated form of `matrix`.
double planning_bytes(const MatrixView& matrix, const CsrView& csr);

}  // namespace warpfit::on_cpu
