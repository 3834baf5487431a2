#pragma once

#include "core/graph.hpp"

namespace warpfit::on_cpu {

/// The validated lists of an `adjacency`, in the caller's order and with its repeats and loops. They point
/// into its arrays or the converter's.
Lists borrowed_lists(Converter& converter, const GraphView& graph);

}  // namespace warpfit::on_cpu
