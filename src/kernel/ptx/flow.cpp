#include "kernel/ptx/flow.hpp"

#include <algorithm>
#include <numeric>

namespace warpfit::ptx {
namespace {

using Graph = std::vector<std::vector<int>>;

std::vector<int> block_of_each(const std::vector<BasicBlock>& blocks, std::size_t instructions) {
  std::vector<int> block_of(instructions, nowhere);
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    std::fill(block_of.begin() + blocks[b].begin, block_of.begin() + blocks[b].end, static_cast<int>(b));
  }
  return block_of;
}

std::vector<BasicBlock> cut_into_blocks(const std::vector<Instruction>& code) {
  std::vector<bool> starts(code.size() + 1);
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (ends_block(code[i].op)) starts[i + 1] = true;
    for (const std::uint32_t target : code[i].targets) starts[target] = true;
  }
  std::vector<BasicBlock> blocks;
  for (std::uint32_t i = 0; i < code.size(); ++i) {
    if (i == 0 || starts[i]) blocks.push_back({.begin = i});
    blocks.back().end = i + 1;
  }
  const std::vector<int> block_of = block_of_each(blocks, code.size());
  for (BasicBlock& block : blocks) {
    const Instruction& last = code[block.end - 1];
    for (const std::uint32_t target : last.targets) block.successors.push_back(block_of[target]);
    if (!ends_block(last.op) || last.guard.is_register()) block.successors.push_back(block_of[block.end]);
  }
  return blocks;
}

std::vector<int> reverse_postorder(const Graph& graph, int root) {
  std::vector<int> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<int, std::size_t>> path{{root, 0}};
  seen[root] = true;
  while (!path.empty()) {
    auto& [node, edge] = path.back();
    if (edge == graph[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const int next = graph[node][edge++]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

std::vector<int> positions_in(const std::vector<int>& order, std::size_t nodes) {
  std::vector<int> position(nodes, nowhere);
  for (std::size_t i = 0; i < order.size(); ++i) position[order[i]] = static_cast<int>(i);
  return position;
}

/// Keeps the blocks of `order`, in that order.
std::vector<BasicBlock> reorder(const std::vector<BasicBlock>& blocks, const std::vector<int>& order) {
  const std::vector<int> position = positions_in(order, blocks.size());
  std::vector<BasicBlock> kept(order.size());
  for (int b = 0; b < std::ssize(order); ++b) {
    kept[b].begin = blocks[order[b]].begin;
    kept[b].end = blocks[order[b]].end;
    for (const int successor : blocks[order[b]].successors) {
      if (std::ranges::count(kept[b].successors, position[successor]) > 0) continue;
      kept[b].successors.push_back(position[successor]);
      kept[position[successor]].predecessors.push_back(b);
    }
  }
  return kept;
}

/// For blocks in reverse postorder: the headers of the loops round each, from the outermost in.
Graph enclosing_headers(const std::vector<BasicBlock>& blocks, bool& reducible) {
  Graph headers(blocks.size());
  for (int header = 0; header < std::ssize(blocks); ++header) {
    const std::vector<int> outer = headers[header];
    std::vector<int> waiting;
    for (const int latch : blocks[header].predecessors) {
      if (latch >= header) waiting.push_back(latch);
    }
    if (!waiting.empty()) headers[header].push_back(header);
    while (!waiting.empty()) {
      const int block = waiting.back();
      waiting.pop_back();
      if (!headers[block].empty() && headers[block].back() == header) continue;
      if (block < header || headers[block] != outer) {
        reducible = false;
        continue;
      }
      headers[block].push_back(header);
      waiting.insert(waiting.end(), blocks[block].predecessors.begin(), blocks[block].predecessors.end());
    }
  }
  return headers;
}

/// Cooper, Harvey and Kennedy's iteration, on the reversed graph with one node for all exits.
void find_post_dominators(std::vector<BasicBlock>& blocks, const std::vector<Instruction>& code) {
  const int end = static_cast<int>(blocks.size());
  Graph backward(end + 1);
  Graph forward(end + 1);
  for (int b = 0; b < end; ++b) {
    backward[b] = blocks[b].predecessors;
    forward[b] = blocks[b].successors;
    if (const Op op = code[blocks[b].end - 1].op; op == Op::exit || op == Op::trap) {
      backward[end].push_back(b);
      forward[b].push_back(end);
    }
  }
  const std::vector<int> order = reverse_postorder(backward, end);
  const std::vector<int> position = positions_in(order, end + 1);
  std::vector<int> parent(end + 1, nowhere);
  parent[end] = end;
  const auto meet = [&](int a, int b) {
    while (a != b) position[a] > position[b] ? a = parent[a] : b = parent[b];
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (const int node : order) {
      int nearest = node == end ? end : nowhere;
      for (const int next : forward[node]) {
        if (parent[next] != nowhere) nearest = nearest == nowhere ? next : meet(nearest, next);
      }
      changed |= parent[node] != nearest;
      parent[node] = nearest;
    }
  }
  for (int b = 0; b < end; ++b) blocks[b].post_dominator = parent[b] == end ? nowhere : parent[b];
}

}  // namespace

Flow::Flow(const Program& program) : blocks(cut_into_blocks(program.code)) {
  Graph graph;
  for (const BasicBlock& block : blocks) graph.push_back(block.successors);
  blocks = reorder(blocks, reverse_postorder(graph, 0));

  // Sorting by the path of headers keeps each loop's blocks together, and ahead of all that follows the loop.
  const Graph headers = enclosing_headers(blocks, reducible);
  Graph keys = headers;
  for (int b = 0; b < std::ssize(keys); ++b) keys[b].push_back(b);
  std::vector<int> order(blocks.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](int a, int b) { return keys[a] < keys[b]; });
  blocks = reorder(blocks, order);

  std::vector<int> loop_of_header(blocks.size(), nowhere);
  for (int b = 0; b < std::ssize(blocks); ++b) {
    int& loop = blocks[b].loop;
    for (const int header : headers[order[b]]) {
      if (loop_of_header[header] == nowhere) {
        loop_of_header[header] = static_cast<int>(loops.size());
        loops.push_back({.header = b, .parent = loop, .depth = loop == nowhere ? 1 : loops[loop].depth + 1});
      }
      loop = loop_of_header[header];
      loops[loop].last = b;
    }
  }
  block_of = block_of_each(blocks, program.code.size());
  find_post_dominators(blocks, program.code);
}

}  // namespace warpfit::ptx
