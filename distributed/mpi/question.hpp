// The graph and the options of shortest paths, as rank 0 sends them to the others.
#pragma once

#include <cstdint>
#include <vector>

#include "apsp/share.hpp"
#include "mpi/ranks.hpp"

namespace warpfit::distributed {

/// Its arrays are in host memory: on rank 0 the caller's, and on the others its own.
struct Question {
  GraphView graph{};
  ApspOptions options;
  std::vector<Buffer> received;
};

/// Of all that the distances depend on.
std::uint64_t fingerprint(const Question& question);

/// Collective: rank 0 sends its question and recipe, and each rank takes its place and follows the recipe.
std::unique_ptr<apsp::Share> build_share(Ranks& ranks, Question question, apsp::Recipe recipe);

}  // namespace warpfit::distributed
