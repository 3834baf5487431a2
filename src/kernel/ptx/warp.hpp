// The state of one warp: its registers, and where its lanes are.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "kernel/ptx/skipping.hpp"

namespace warpfit::ptx {

/// Lanes at one instruction.
struct Group {
  enum class State : std::uint8_t { running, released, awaits_lanes, awaits_block };

  std::uint32_t pc = 0;
  Mask mask = 0;
  std::int64_t rank = 0;  ///< The lowest runs first.
  bool repeats = false;   ///< It is about to start another trip of a loop.
  State state = State::running;

  [[nodiscard]] bool can_run() const { return state <= State::released; }
};

struct Warp {
  std::vector<std::uint64_t> rows;  ///< One for each register, then one for each `Special`.
  std::vector<std::byte> local;
  std::vector<Group> groups;
  std::vector<Trips> trips;  ///< For each loop.
  int barrier = nowhere;     ///< Where it has arrived.
  std::uint64_t barrier_result = 0;

  /// Merges it with a group that is at the same point.
  void add(const Group& group) {
    if (group.mask == 0) return;
    for (Group& other : groups) {
      if (other.pc == group.pc && other.repeats == group.repeats && other.state != Group::State::released) {
        other.mask |= group.mask;
        other.state = group.state;
        return;
      }
    }
    groups.push_back(group);
  }

  /// Removes the group that runs next. Its mask is empty if all wait for the block, or have exited.
  Group take_next() {
    if (std::ranges::none_of(groups, &Group::can_run)) release(Group::State::awaits_lanes);
    const auto next = std::ranges::min_element(
        groups, {}, [](const Group& group) { return group.can_run() ? group.rank : INT64_MAX; });
    if (next == groups.end() || !next->can_run()) return {};
    const Group group = *next;
    groups.erase(next);
    return group;
  }

  void release(Group::State state) {
    for (Group& group : groups) {
      if (group.state == state) group.state = Group::State::released;
    }
  }

  [[nodiscard]] Mask waiting_lanes() const {
    Mask mask = 0;
    for (const Group& group : groups) mask |= group.mask;
    return mask;
  }
};

}  // namespace warpfit::ptx
