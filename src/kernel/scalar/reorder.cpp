// List scheduling: of the operations whose inputs are ready soonest, the one that heads the longest chain.
#include <algorithm>
#include <map>

#include "kernel/scalar/lowering.hpp"

namespace warpfit::scalar {
namespace {

using ptx::Instruction;
using ptx::Op;
using ptx::Space;

constexpr int window = 128;  // How far an operation may move up. It stands for the registers that this takes.
constexpr int assumed_global_cycles = 200;
constexpr int assumed_shared_cycles = 24;

struct Node {
  std::vector<std::pair<int, int>> followers;  ///< Each with the cycles that it must wait.
  int waits_for = 0;
  int height = 0;
  int earliest = 0;
};

class Graph {
 public:
  Graph(const ptx::Program& program, const std::vector<Operation>& operations)
      : nodes(operations.size()), program_(program), operations_(operations) {
    for (int n = 0; n < std::ssize(nodes); ++n) {
      link_registers(n);
      link_in_order(n);
    }
    for (int n = static_cast<int>(nodes.size()); n-- > 0;) {
      for (const auto& [next, cycles] : nodes[n].followers)
        nodes[n].height = std::max(nodes[n].height, nodes[next].height + cycles);
    }
  }

  std::vector<Node> nodes;

 private:
  [[nodiscard]] const Instruction& instruction(int n) const { return program_.code[operations_[n].pc]; }

  void link(int from, int to, int cycles = 0) {
    if (from == to) return;
    nodes[from].followers.emplace_back(to, cycles);
    ++nodes[to].waits_for;
  }

  [[nodiscard]] int latency(int n) const {
    if (operations_[n].pipe != Pipe::memory) return operations_[n].latency;
    const Space space = instruction(n).space;
    return space == Space::shared || space == Space::constant ? assumed_shared_cycles : assumed_global_cycles;
  }

  void link_registers(int n) {
    for (const std::uint32_t r : operations_[n].sources) {
      if (const auto writer = writers_.find(r); writer != writers_.end())
        link(writer->second, n, latency(writer->second));
      readers_[r].push_back(n);
    }
    for (const std::uint32_t r : operations_[n].results) {
      for (const int reader : readers_[r]) link(reader, n);
      readers_[r] = {n};
      writers_[r] = n;
    }
  }

  [[nodiscard]] bool may_clash(int a, int b) const {
    if (operations_[a].pipe != Pipe::memory || operations_[b].pipe != Pipe::memory) return false;
    const Instruction& x = instruction(a);
    const Instruction& y = instruction(b);
    if (!ptx::is_access(x.op) || !ptx::is_access(y.op) || (x.op == Op::ld && y.op == Op::ld)) return false;
    if (x.read_only || y.read_only) return false;
    if (x.space != y.space) return x.space == Space::generic || y.space == Space::generic;
    const bool has_one_base =
        x.sources[0].kind == y.sources[0].kind && x.sources[0].index == y.sources[0].index;
    return !has_one_base || x.offset == y.offset;
  }

  /// Nothing passes a branch, no access a barrier, and no access a store that it may overlap. The window
  /// keeps the order of those that are further apart.
  void link_in_order(int n) {
    const auto is_fence = [&](int at) { return operations_[at].pipe == Pipe::branch; };
    for (int earlier = n - 1; earlier >= std::max(0, n - window); --earlier) {
      if (is_fence(n) || is_fence(earlier) || may_clash(earlier, n)) link(earlier, n);
      if (is_fence(earlier)) break;
    }
  }

  const ptx::Program& program_;
  const std::vector<Operation>& operations_;
  std::map<std::uint32_t, int> writers_;
  std::map<std::uint32_t, std::vector<int>> readers_;
};

}  // namespace

void reorder(const ptx::Program& program, std::vector<Operation>& operations) {
  std::vector<Node> nodes = Graph(program, operations).nodes;
  const int count = static_cast<int>(nodes.size());
  std::vector<Operation> ordered;
  for (int first = 0, now = 0; first < count;) {
    const auto rank = [&](int n) { return std::pair(std::max(now, nodes[n].earliest), -nodes[n].height); };
    int best = first;
    for (int n = first; n < std::min(count, first + window); ++n) {
      if (nodes[n].waits_for == 0 && rank(n) < rank(best)) best = n;
    }
    now = rank(best).first;
    for (const auto& [next, cycles] : nodes[best].followers) {
      --nodes[next].waits_for;
      nodes[next].earliest = std::max(nodes[next].earliest, now + cycles);
    }
    now += operations[best].pipe == Pipe::none ? 0 : 1;
    nodes[best].waits_for = -1;
    ordered.push_back(std::move(operations[best]));
    while (first < count && nodes[first].waits_for < 0) ++first;
  }
  operations = std::move(ordered);
}

}  // namespace warpfit::scalar
