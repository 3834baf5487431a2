#include "kernel/scalar/liveness.hpp"

#include <algorithm>
#include <set>

namespace warpfit::scalar {

template <class Change, class Between>
Registers Liveness::walk_back(int block, const Change& change, const Between& between) const {
  std::set<std::uint32_t> live;
  const auto add = [&](std::uint32_t r) {
    if (live.insert(r).second) change(r, 1);
  };
  for (const int next : flow_.blocks[block].successors) std::ranges::for_each(live_[next], add);
  for (std::uint32_t pc = flow_.blocks[block].end; pc-- > flow_.blocks[block].begin;) {
    between();
    const ptx::Instruction& instruction = program_.code[pc];
    for_each_written(instruction, [&](std::uint32_t r) {
      if (!instruction.guard.is_register() && live.erase(r) > 0) change(r, -1);
    });
    for_each_read(instruction, add);
  }
  return {live.begin(), live.end()};
}

Liveness::Liveness(const ptx::Program& program, const ptx::Flow& flow)
    : program_(program), flow_(flow), live_(flow.blocks.size()) {
  for (bool grew = true; grew;) {
    grew = false;
    for (int block = static_cast<int>(live_.size()); block-- > 0;) {
      Registers live = walk_back(block, [](std::uint32_t, int) {}, [] {});
      grew |= live != live_[block];
      live_[block] = std::move(live);
    }
  }
}

int Liveness::peak(const std::vector<int>& weights) const {
  int most = 0;
  for (int block = 0; block < std::ssize(live_); ++block) {
    int now = 0;
    walk_back(
        block, [&](std::uint32_t r, int sign) { now += sign * weights[r]; },
        [&] { most = std::max(most, now); });
  }
  return most;
}

}  // namespace warpfit::scalar
