// Each edge from the branch gets a label, and labels flow along edges in the order in which blocks run. Two
// labels that reach one block make it a join, and it passes on a new label. If some lanes may leave a loop
// while others go round again, all its exits are joins, for all that the loop writes.
#include "kernel/scalar/joins.hpp"

#include <algorithm>
#include <set>

namespace warpfit::scalar {
namespace {

class Search {
 public:
  Search(const ptx::Program& program, const ptx::Flow& flow, const Liveness& liveness, int branch)
      : program_(program),
        flow_(flow),
        liveness_(liveness),
        branch_(branch),
        written_(program.registers.size()) {}

  Joins run() && {
    const std::vector<int>& sides = flow_.blocks[branch_].successors;
    const auto leads_to_wait = [&](int side) { return has_wait(reached({side}, ptx::nowhere)); };
    joins_.is_unordered =
        !flow_.reducible || (has_wait(reached(sides, flow_.blocks[branch_].post_dominator)) &&
                             std::ranges::count_if(sides, leads_to_wait) > 1);
    if (joins_.is_unordered) {
      const std::set<int> later = reached(sides, ptx::nowhere);
      for (const int block : later) note_writes(block);
      for (const int block : later) join_at(block);
    } else {
      for (const int side : sides) send(branch_, side, ++labels_);
      follow_labels();
    }
    return std::move(joins_);
  }

 private:
  /// When labels arrive: the block, and 0; or for another trip of a loop, its last block and more than 0.
  using Arrival = std::pair<int, int>;

  [[nodiscard]] std::set<int> reached(std::vector<int> next, int stop) const {
    std::set<int> seen;
    while (!next.empty()) {
      const int block = next.back();
      next.pop_back();
      if (block == stop || !seen.insert(block).second) continue;
      next.insert(next.end(), flow_.blocks[block].successors.begin(), flow_.blocks[block].successors.end());
    }
    return seen;
  }

  [[nodiscard]] bool has_wait(const std::set<int>& blocks) const {
    return std::ranges::any_of(blocks, [&](int block) {
      return std::any_of(program_.code.begin() + flow_.blocks[block].begin,
                         program_.code.begin() + flow_.blocks[block].end,
                         [](const ptx::Instruction& instruction) { return may_wait(instruction.op); });
    });
  }

  void note_writes(int block) {
    for (std::uint32_t pc = flow_.blocks[block].begin; pc < flow_.blocks[block].end; ++pc)
      for_each_written(program_.code[pc], [&](std::uint32_t r) { written_[r] = true; });
  }

  void join_at(int block) {
    Registers& mixed = joins_.mixed[block] = liveness_.at_start(block);
    std::erase_if(mixed, [&](std::uint32_t r) { return !written_[r]; });
  }

  void send(int from, int to, int label) {
    if (to > from) {
      pending_[{to, 0}].insert(label);
    } else if (const int loop = flow_.blocks[to].loop; flow_.loops[loop].contains(branch_)) {
      // Inner loops come later among the loops, and repeat first.
      pending_[{flow_.loops[loop].last, static_cast<int>(flow_.loops.size()) - loop}].insert(label);
    }
  }

  void leave_at_different_times(const ptx::Loop& loop) {
    for (int block = loop.header; block <= loop.last; ++block) {
      note_writes(block);
      for (const int next : flow_.blocks[block].successors) {
        if (loop.contains(next)) continue;
        send(block, next, ++labels_);
        send(block, next, ++labels_);
      }
    }
  }

  void follow_labels() {
    while (!pending_.empty()) {
      const auto node = pending_.extract(pending_.begin());
      const auto [block, repeat] = node.key();
      const ptx::Loop* loop = repeat > 0 ? &flow_.loops[flow_.loops.size() - repeat] : nullptr;
      const bool is_join = node.mapped().size() > 1;
      if (is_join) join_at(loop != nullptr ? loop->header : block);
      if (pending_.empty()) return;
      if (loop != nullptr) {
        leave_at_different_times(*loop);
        continue;
      }
      note_writes(block);
      const int label = is_join ? ++labels_ : *node.mapped().begin();
      for (const int next : flow_.blocks[block].successors) send(block, next, label);
    }
  }

  const ptx::Program& program_;
  const ptx::Flow& flow_;
  const Liveness& liveness_;
  int branch_;
  std::vector<bool> written_;  ///< Since the branch.
  std::map<Arrival, std::set<int>> pending_;
  int labels_ = 0;
  Joins joins_;
};

}  // namespace

Joins joins_of(const ptx::Program& program, const ptx::Flow& flow, const Liveness& liveness, int branch) {
  return Search(program, flow, liveness, branch).run();
}

}  // namespace warpfit::scalar
