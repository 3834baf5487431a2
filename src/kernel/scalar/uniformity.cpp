#include "kernel/scalar/uniformity.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "kernel/scalar/joins.hpp"
#include "kernel/scalar/value.hpp"

namespace warpfit::scalar {
namespace {

using ptx::Special;
using enum Value::Kind;
using Specials = std::array<Value, static_cast<int>(Special::count)>;

Value& at(Specials& specials, Special special) { return specials[static_cast<int>(special)]; }

Specials specials_of_any_warp() {
  Specials specials;
  specials.fill({varying});
  for (int axis = 0; axis < 3; ++axis) {
    for (const Special first : {Special::ntid_x, Special::ctaid_x, Special::nctaid_x})
      at(specials, along(first, axis)) = {uniform};
  }
  for (const Special special : {Special::warpid, Special::warp_size, Special::dynamic_smem_size})
    at(specials, special) = {uniform};
  return specials;
}

Specials specials_of(const Dim3& block, int first_thread, int lanes, int warp_size) {
  Specials specials = specials_of_any_warp();
  const auto set = [&](Special special, const auto& of_lane) {
    Value& value = at(specials, special) = {uniform, 32};
    for (int lane = 0; lane < lanes; ++lane) {
      value.offsets[lane] = of_lane(lane);
      if (of_lane(lane) != of_lane(0)) value.kind = patterned;
    }
  };
  for (int axis = 0; axis < 3; ++axis) {
    set(along(Special::tid_x, axis),
        [&](int lane) { return ptx::position_in(block, first_thread + lane)[axis]; });
    at(specials, along(Special::ntid_x, axis)) = Value::constant(block[axis]);
  }
  set(Special::laneid, [](int lane) { return lane; });
  at(specials, Special::warp_size) = Value::constant(warp_size);
  return specials;
}

/// What the analyses of a block's warps share.
struct Common {
  const ptx::Program& program;
  const ptx::Flow& flow;
  const Liveness& liveness;
  Marks marks;
  std::map<int, Joins> joins;  ///< Of each branch that has been found to diverge.
};

/// Values only grow less certain from one sweep over the blocks to the next, so the sweeps end.
class WarpAnalysis {
 public:
  WarpAnalysis(Common& common, const Specials& specials, int lanes)
      : common_(common),
        specials_(specials),
        domain_(common.program, lanes),
        values_(common.program.registers.size(), {varying}),
        starts_(common.flow.blocks.size()) {}

  void run() {
    flow_into(0);  // A register that was never written may hold anything.
    while (std::ranges::any_of(starts_, &Start::is_stale)) {
      for (int block = 0; block < std::ssize(starts_); ++block) {
        if (starts_[block].is_stale) visit(block);
      }
    }
  }

 private:
  struct Start {
    std::vector<Value> live;
    std::set<std::uint32_t> mixed;
    bool is_reached = false;
    bool is_stale = false;
    bool is_unordered = false;
    bool diverges = false;
  };

  [[nodiscard]] Value read(const ptx::Operand& operand) const {
    Value value = operand.is_register()                          ? values_[operand.index]
                  : operand.kind == ptx::Operand::Kind::constant ? Value::constant(constant(operand))
                                                                 : specials_[operand.index];
    if (!operand.negated) return value;
    if (!value.is_exact()) return {value.is_uniform() ? uniform : varying};
    for (std::uint32_t& offset : value.offsets) offset ^= 1;
    return value;
  }

  [[nodiscard]] std::uint64_t constant(const ptx::Operand& operand) const {
    return common_.program.constants[operand.index];
  }

  void mix(std::uint32_t reg) { values_[reg] = domain_.mixed(values_[reg], reg); }

  /// Returns whether the lanes agree on the guard and the sources.
  bool execute(std::uint32_t pc) {
    const ptx::Instruction& instruction = common_.program.code[pc];
    Mark& mark = common_.marks.instructions[pc];
    const auto note = [&](const ptx::Operand& operand, const Value& value) {
      const Mark own = value.is_uniform()         ? Mark::uniform
                       : domain_.is_affine(value) ? Mark::affine
                                                  : Mark::varying;
      mark = std::max(mark, own);
      if (operand.is_register())
        common_.marks.registers[operand.index] = std::max(common_.marks.registers[operand.index], own);
    };
    const bool is_guarded = instruction.guard.is_register();
    const bool is_whole = !is_guarded || values_[instruction.guard.index].is_uniform();
    if (!is_whole || is_per_lane(common_.program, instruction)) mark = Mark::varying;
    sources_.clear();
    for (const ptx::Operand& source : instruction.sources) note(source, sources_.emplace_back(read(source)));
    for (int place = 0; place < std::ssize(instruction.results); ++place) {
      const ptx::Operand& result = instruction.results[place];
      if (!result.is_register()) continue;
      const Value value = domain_.result(instruction, sources_, place);
      note(result, value);
      values_[result.index] = is_guarded ? domain_.either(values_[result.index], value) : value;
      if (!is_whole) mix(result.index);
    }
    return is_whole && std::ranges::all_of(sources_, &Value::is_uniform);
  }

  void flow_into(int block) {
    Start& start = starts_[block];
    const Registers& live = common_.liveness.at_start(block);
    start.live.resize(live.size());
    start.is_stale |= !std::exchange(start.is_reached, true);
    for (std::size_t i = 0; i < live.size(); ++i) {
      const Value value = domain_.either(start.live[i], values_[live[i]]);
      start.is_stale |= value.kind != start.live[i].kind || value.known != start.live[i].known;
      start.live[i] = value;
    }
  }

  void diverge(int branch) {
    if (std::exchange(starts_[branch].diverges, true)) return;
    if (!common_.joins.contains(branch))
      common_.joins[branch] = joins_of(common_.program, common_.flow, common_.liveness, branch);
    const Joins& joins = common_.joins[branch];
    for (const auto& [block, registers] : joins.mixed) {
      Start& start = starts_[block];
      start.mixed.insert(registers.begin(), registers.end());
      start.is_unordered |= joins.is_unordered;
      start.is_stale = start.is_reached;
    }
  }

  void visit(int number) {
    const ptx::BasicBlock& block = common_.flow.blocks[number];
    const std::vector<ptx::Instruction>& code = common_.program.code;
    Start& start = starts_[number];
    start.is_stale = false;
    for (std::size_t i = 0; const std::uint32_t reg : common_.liveness.at_start(number))
      values_[reg] = start.live[i++];
    for (const std::uint32_t reg : start.mixed) mix(reg);
    bool agrees = true;
    for (std::uint32_t pc = block.begin, unmixed = pc; pc < block.end; ++pc) {
      for (; start.is_unordered && may_wait(code[pc].op) && unmixed < pc; ++unmixed)
        for_each_written(code[unmixed], [&](std::uint32_t reg) { mix(reg); });
      agrees = execute(pc);
    }
    if (!agrees && block.successors.size() > 1) diverge(number);
    for (const int next : block.successors) flow_into(next);
  }

  Common& common_;
  Specials specials_;
  Domain domain_;
  std::vector<Value> values_;
  std::vector<Value> sources_;
  std::vector<Start> starts_;
};

bool is_same_in(ptx::Mask mask, const std::uint64_t* row) {
  const std::uint64_t first = row[std::countr_zero(mask)];
  for (; mask != 0; mask &= mask - 1) {
    if (row[std::countr_zero(mask)] != first) return false;
  }
  return true;
}

}  // namespace

Marks mark(const ptx::Program& program, const ptx::Flow& flow, const Liveness& liveness,
           const std::optional<Dim3>& block, int warp_size) {
  Common common{program, flow, liveness};
  common.marks.instructions.resize(program.code.size());
  common.marks.registers.resize(program.registers.size());
  if (!block) WarpAnalysis(common, specials_of_any_warp(), warp_size).run();
  for (int first = 0; block && first < ptx::volume(*block); first += warp_size) {
    const int lanes = std::min(warp_size, static_cast<int>(ptx::volume(*block)) - first);
    WarpAnalysis(common, specials_of(*block, first, lanes, warp_size), lanes).run();
  }
  return std::move(common.marks);
}

bool is_uniform(const ptx::Step& step) {
  const ptx::Instruction& instruction = *step.instruction;
  if (step.mask == 0) return true;
  if (step.mask != step.active || is_per_lane(instruction, step.space)) return false;
  return std::all_of(step.sources.begin(), step.sources.begin() + std::ssize(instruction.sources),
                     [&](const std::uint64_t* row) { return is_same_in(step.mask, row); });
}

}  // namespace warpfit::scalar
