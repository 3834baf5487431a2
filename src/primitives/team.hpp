// The teams that can run rounds.cuh's work, known from a profile alone.
#pragma once

#include <string>
#include <vector>

#include "model/profile.hpp"

namespace warpfit {

/// The blocks that run the rounds, and what they wait at.
struct Team {
  Barrier barrier;
  int blocks;
  int threads;
  int shared_bytes;

  /// For a candidate: "barrier=grid blocks=132 threads=256".
  [[nodiscard]] std::string name() const {
    constexpr const char* barriers[]{"launch", "grid", "cluster", "block"};
    return std::string("barrier=") + barriers[static_cast<int>(barrier)] +
           " blocks=" + std::to_string(blocks) + " threads=" + std::to_string(threads);
  }
};

/// One for each barrier that the device has. It must be able to run `blocks` at once.
inline std::vector<Team> teams_of(const Profile& profile, int threads, int shared_bytes, int blocks) {
  std::vector<Team> teams{{Barrier::block, 1, threads, shared_bytes},
                          {Barrier::grid, blocks, threads, shared_bytes},
                          {Barrier::launch, blocks, threads, shared_bytes}};
  if (profile.cluster_blocks > 1)
    teams.push_back({Barrier::cluster, profile.cluster_blocks, threads, shared_bytes});
  return teams;
}

}  // namespace warpfit
