#pragma once

#include <string_view>
#include <vector>

#include "io/vertex_ids.hpp"

namespace warpfit::io {

/// A weight for each vertex, from lines of an id and a number of at least 0, perhaps under a title and a
/// header. A vertex that is not listed weighs 0, and one that is listed twice is an error.
std::vector<double> read_vertex_weights(std::string_view bytes, std::string_view name, const VertexIds& ids);

}  // namespace warpfit::io
