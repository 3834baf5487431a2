#include "kernel/ptx/skipping.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace warpfit::ptx {
namespace {

constexpr int margin = 1;         // Trips left to run, for a test that comes before its counter moves.
constexpr int shortest_cut = 24;  // A cut loop computes other values, so short ones are spared.
constexpr int patience = 64;      // Trips before exits that depend on data are taken not to happen.
constexpr int retry = 16;
constexpr std::int64_t unknown = std::int64_t{1} << 40;

/// Weighed trips: enough for a walk along a row to cross sectors and lines, where trips are cheap.
int window_of(bool has_inner_loops) { return has_inner_loops ? 1 : 8; }

Type signed_like(Type type) {
  return bits_of(type) == 64 ? Type::s64 : bits_of(type) == 32 ? Type::s32 : Type::s16;
}

using Writers = std::map<std::uint32_t, const Instruction*>;

/// What computes a predicate, seen through a few levels of `and`, `or` and `not`.
std::vector<const Instruction*> comparisons_behind(const Operand& predicate, const Writers& writers,
                                                   int levels = 3) {
  const auto found = predicate.is_register() ? writers.find(predicate.index) : writers.end();
  if (found == writers.end()) return {};
  const Instruction* writer = found->second;
  if (levels == 0 || (writer->op != Op::bit_and && writer->op != Op::bit_or && writer->op != Op::bit_not))
    return {writer};
  std::vector<const Instruction*> all;
  for (const Operand& source : writer->sources) {
    const std::vector<const Instruction*> some = comparisons_behind(source, writers, levels - 1);
    all.insert(all.end(), some.begin(), some.end());
  }
  return all;
}

}  // namespace

Skipper::Skipper(const Program& program, const Flow& flow, const RunOptions& options)
    : program_(program), mode_(options.loops), lanes_(options.warp_size) {
  if (mode_ == Loops::whole) return;
  for (int loop = 0; loop < std::ssize(flow.loops); ++loop) plans_.push_back(plan_for(flow, loop));
}

Skipper::Plan Skipper::plan_for(const Flow& flow, int index) const {
  const Loop& loop = flow.loops[index];
  Plan plan;
  Writers writers;
  std::set<std::uint32_t> inputs;
  for (int b = loop.header; b <= loop.last; ++b) {
    const BasicBlock& block = flow.blocks[b];
    plan.has_inner_loops |= block.loop != index;
    for (std::uint32_t pc = block.begin; pc < block.end; ++pc) {
      const Instruction& instruction = program_.code[pc];
      for (const Operand& source : instruction.sources) {
        if (source.is_register() && !writers.contains(source.index)) inputs.insert(source.index);
      }
      for (const Operand& result : instruction.results) {
        if (result.is_register()) writers[result.index] = &instruction;
      }
    }
    if (std::ranges::all_of(block.successors, [&](int next) { return loop.contains(next); })) continue;
    const std::vector<const Instruction*> tests =
        comparisons_behind(program_.code[block.end - 1].guard, writers);
    plan.has_other_exits |= tests.empty();
    for (const Instruction* test : tests) {
      if (block.loop != index || test->op != Op::setp || is_float(test->type)) {
        plan.has_other_exits = true;
        continue;
      }
      plan.tests.push_back(test);
      for (const Operand& source : test->sources) {
        if (source.is_register()) inputs.insert(source.index);
      }
    }
  }
  plan.has_other_exits |= plan.tests.size() > 1;
  for (const std::uint32_t input : inputs) {
    const Type type = program_.registers[input];
    const auto writer = writers.find(input);
    if (writer != writers.end() && type != Type::pred && !is_float(type) && !is_float(writer->second->type)) {
      plan.counters.push_back(input);
    }
  }
  return plan;
}

void Skipper::record(const Plan& plan, const std::uint64_t* registers, Trips& trips,
                     bool only_if_steady) const {
  trips.values.resize(plan.counters.size() * lanes_);
  trips.strides.resize(trips.values.size());
  for (std::size_t at = 0; const std::uint32_t counter : plan.counters) {
    const std::uint64_t width = mask_of(program_.registers[counter]);
    for (std::size_t lane = 0; lane < lanes_; ++lane, ++at) {
      const std::uint64_t value = registers[counter * lanes_ + lane];
      const std::uint64_t stride = (value - trips.values[at]) & width;
      trips.strides[at] = only_if_steady && stride != trips.strides[at] ? 0 : stride;
      trips.values[at] = value;
    }
  }
}

std::int64_t Skipper::trips_left(const Plan& plan, const std::uint64_t* registers, const Trips& trips,
                                 int lane) const {
  std::int64_t left = unknown;
  for (const Instruction* test : plan.tests) {
    std::uint64_t gap = 0;
    std::uint64_t closing = 0;
    for (const int side : {0, 1}) {
      const Operand& source = test->sources[side];
      if (source.kind == Operand::Kind::special) return 0;
      const auto counter =
          source.is_register() ? std::ranges::find(plan.counters, source.index) : plan.counters.end();
      gap = (source.is_register() ? registers[source.index * lanes_ + lane]
                                  : program_.constants[source.index]) -
            gap;
      closing = (counter == plan.counters.end()
                     ? 0
                     : trips.strides[(counter - plan.counters.begin()) * lanes_ + lane]) -
                closing;
    }
    const auto signed_value = [&](std::uint64_t value) {
      return static_cast<double>(static_cast<std::int64_t>(extend(value, signed_like(test->type))));
    };
    if (signed_value(closing) == 0) continue;
    const double count = -signed_value(gap) / signed_value(closing);
    if (count >= 0 && count < static_cast<double>(left)) left = static_cast<std::int64_t>(count);
  }
  return left == unknown ? 0 : left;
}

void Skipper::advance(const Plan& plan, Mask mask, std::uint64_t* registers, const Trips& trips,
                      std::int64_t count) const {
  for (std::size_t c = 0; c < plan.counters.size(); ++c) {
    const std::uint64_t width = mask_of(program_.registers[plan.counters[c]]);
    std::uint64_t* row = registers + plan.counters[c] * lanes_;
    for_each_lane(
        mask, [&](int lane) { row[lane] = (row[lane] + count * trips.strides[c * lanes_ + lane]) & width; });
  }
}

bool Skipper::skip(const Plan& plan, Mask mask, std::uint64_t* registers, Trips& trips) const {
  std::int64_t least = unknown;
  bool has_cut = false;
  for_each_lane(mask, [&](int lane) {
    const std::int64_t left = trips_left(plan, registers, trips, lane);
    least = std::min(least, left);
    if (mode_ != Loops::cut || left < shortest_cut) return;
    advance(plan, Mask{1} << lane, registers, trips, left - margin);
    has_cut = true;
  });
  // The window lies in the middle, so that it is typical of trips that grow or shrink. One more trip before
  // it warms the caches that an observer may model.
  const int window = window_of(plan.has_inner_loops);
  const std::int64_t skipped = least - margin - window - 1;
  if (mode_ == Loops::cut || skipped < 2) return has_cut;
  advance(plan, mask, registers, trips, skipped / 2);
  trips.owed = skipped;
  trips.window = window + 1;
  return true;
}

bool Skipper::start_trip(int loop, bool is_first, Mask mask, std::uint64_t* registers, Trips& trips) const {
  const Plan& plan = plans_[loop];
  if (is_first) {
    trips.seen = plan.has_other_exits ? -patience : 0;
    trips.window = 0;
    trips.weight = 1;
    return false;
  }
  if (plan.tests.empty()) return false;
  if (trips.window > 0) {
    const bool is_over = --trips.window == 0;
    trips.weight = is_over ? 1 : 1 + static_cast<double>(trips.owed) / window_of(plan.has_inner_loops);
    if (is_over) advance(plan, mask, registers, trips, trips.owed - trips.owed / 2);
    return false;
  }
  if (++trips.seen > 0) record(plan, registers, trips, trips.seen == 3);
  if (trips.seen < 3) return false;
  trips.seen = -retry;
  return skip(plan, mask, registers, trips);
}

}  // namespace warpfit::ptx
