// The ways in which a GPU can search. They are priced on either side, so that the card need not be there.
#pragma once

#include "bfs/graph.hpp"
#include "primitives/team.hpp"

namespace warpfit::WARPFIT_SIDE::bfs {

/// What a thread has in flight where there is work for all. More would need more registers than 1,024 threads
/// have.
inline constexpr int most_at_once = 4;

/// The shared memory of a block's two queues, with parents.
constexpr int queue_bytes(int threads) { return 2 * (most_at_once + 1) * threads * 12; }

struct Way {
  Team team;
  bool keeps;
};

/// Throws a LimitError if the graph has too many edges for any.
Way choose_way(const Graph& graph, const Profile& profile, const BfsOptions& options,
               Explanation& explanation);

}  // namespace warpfit::WARPFIT_SIDE::bfs
