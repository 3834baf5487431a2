#pragma once

#include "warpfit/apsp.hpp"  // IWYU pragma: export
#include "warpfit/bfs.hpp"   // IWYU pragma: export
#include "warpfit/calibration.hpp"
#include "warpfit/chain.hpp"
#include "warpfit/error.hpp"     // IWYU pragma: export
#include "warpfit/forecast.hpp"  // IWYU pragma: export
#include "warpfit/iterate.hpp"   // IWYU pragma: export
#include "warpfit/spmv.hpp"      // IWYU pragma: export
