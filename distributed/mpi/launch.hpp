// Whether a launcher such as mpirun started this process, and how it then joins the others.
#pragma once

#include <memory>

#include "mpi/ranks.hpp"

namespace warpfit::distributed {

/// Null for a process that runs alone. Throws if it is one of several that cannot work together, since each
/// would then write the same files.
std::unique_ptr<Ranks> join(int argc, char** argv);

}  // namespace warpfit::distributed
