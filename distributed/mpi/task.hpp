// One run over the rows, as every rank takes part in it. The unfinished blocks are dealt out in turn.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "apsp/share.hpp"
#include "mpi/ranks.hpp"

namespace warpfit::distributed {

enum class Result : std::uint8_t { distances, predecessors, pairs, centralities };

inline constexpr char finished_mark = '#';
inline constexpr char unfinished_mark = '.';

struct Task {
  Result result = Result::distances;
  std::int64_t block_rows = 1;
  std::string marks;  ///< One for each block.

  std::string file;  ///< Where the ranks write rows of equal size. If empty, they send them to rank 0.
  std::int64_t header_bytes = 0;  ///< Before the first row.
};

/// Consecutive rows of a result.
struct Piece {
  std::int64_t first_row = 0;
  std::int64_t rows = 0;

  /// The result itself comes first. Predecessors have their distances next, and pairs their offsets and
  /// columns.
  std::array<std::string_view, 3> arrays;
};

using TakePiece = std::function<void(const Piece&)>;

/// In order. The one at place i is for rank i modulo the ranks.
std::vector<std::int64_t> unfinished_blocks(std::string_view marks);

/// Collective, with rank 0's task. There `take` gets the pieces of a task with no file: in order, unless they
/// are centralities.
void perform(Ranks& ranks, apsp::Share& share, Task task, const Watch& watch = {},
             const TakePiece& take = {});

}  // namespace warpfit::distributed
