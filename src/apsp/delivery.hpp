// The ways in which an answer reaches the caller without being stored whole.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "apsp/share.hpp"
#include "apsp/solver.hpp"

namespace warpfit::apsp {

/// The rows to hand out at a time, so that so many processes finish together.
std::int64_t dealt_rows(const Solver& solver, std::int64_t processes);

/// Starts a run over the ranges, and cuts them into blocks of at most so many rows.
std::vector<RowRange> start_run(Solver& solver, RowRanges ranges, std::int64_t most_rows);

/// With `overlaps`, a CPU too computes the next block meanwhile: `take` then runs on a second thread.
void stream_rows(Solver& solver, RowRanges ranges, const Streaming& streaming,
                 const std::function<void(const RowBlock&)>& take, bool overlaps = false);

/// The rows whose pairs fit in the budget even if every vertex is reached.
std::int64_t sure_pair_rows(const Solver& solver);

void stream_pairs(Solver& solver, RowRanges ranges, const std::function<void(const PairBlock&)>& take);

void stream_centralities(Solver& solver, RowRanges ranges, const TakeCentralities& take);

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
