#pragma once

#include "warpfit/apsp.hpp"     // IWYU pragma: export
#include "warpfit/bfs.hpp"      // IWYU pragma: export
#include "warpfit/chain.hpp"    // IWYU pragma: export
#include "warpfit/error.hpp"    // IWYU pragma: export
#include "warpfit/iterate.hpp"  // IWYU pragma: export
#include "warpfit/spmv.hpp"     // IWYU pragma: export
