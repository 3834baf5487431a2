// Results about vertices, as CSV under the file's own ids.
#pragma once

#include <cstdint>
#include <span>

#include "io/vector.hpp"
#include "io/vertex_ids.hpp"

namespace warpfit::io {

/// The column `vertex`.
void write_ids(const VertexIds& ids, const Sink& sink);
void write_ids(const VertexIds& ids, std::span<const std::uint32_t> vertices, const Sink& sink);

/// The columns `vertex,level,parent`. Where either is `unreached`, the level is inf and the parent empty.
void write_search(const VertexIds& ids, std::span<const std::uint32_t> levels,
                  std::span<const std::uint32_t> parents, const Sink& sink);

/// The columns `vertex,rank`. T is float or double.
template <class T>
void write_ranks(const VertexIds& ids, std::span<const T> ranks, const Sink& sink);

}  // namespace warpfit::io
