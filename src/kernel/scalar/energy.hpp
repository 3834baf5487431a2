#pragma once

#include "kernel/scalar/multiprocessor.hpp"

namespace warpfit::scalar {

/// The dynamic energy of `scale` times what was counted, in microjoules, by part.
std::vector<NamedFigure> energy_uj(const Counters& counters, double scale);

}  // namespace warpfit::scalar
