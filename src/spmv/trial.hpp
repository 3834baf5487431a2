#pragma once

#include "spmv/planning.hpp"

namespace warpfit::spmv {

/// `side.plan`, with trials if the options ask for them.
Planned plan_as_asked(Side side, Backend backend, const MatrixView& matrix, ElementType type, bool transpose,
                      const SpmvOptions& options);

/// Calls the layout as often as `vectors` need. `call` is for the first.
void multiply_all(const Layout& layout, Call call, std::int64_t vectors, ElementType type);

}  // namespace warpfit::spmv
