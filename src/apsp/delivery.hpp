// The ways in which an answer reaches the caller without being stored whole.
#pragma once

#include <functional>

#include "apsp/solver.hpp"

namespace warpfit::apsp {

void stream_rows(Solver& solver, const Streaming& streaming,
                 const std::function<void(const RowBlock&)>& take);

void stream_pairs(Solver& solver, const std::function<void(const PairBlock&)>& take);

/// The first elements of a buffer.
inline Array array_of(const void* data, std::int64_t size, Memory memory, ElementType type) {
  Array array;
  array.data = data;
  array.size = size;
  array.memory = memory;
  array.type = type;
  return array;
}

}  // namespace warpfit::apsp
