#include "kernel/scalar/lowering.hpp"

#include <algorithm>
#include <map>

namespace warpfit::scalar {
namespace {

using ptx::Instruction;
using ptx::Op;
using ptx::Space;
using ptx::Type;
using Kind = ptx::Operand::Kind;

constexpr int most_unrolled = 32;  // Operations in a loop that ptxas still unrolls.

constexpr int latency_of(Pipe pipe) {
  constexpr std::array latencies{4, 4, 8, 18, 0, 12, 0, 0};
  return latencies[static_cast<int>(pipe)];
}

bool is_double(const Instruction& instruction) {
  return instruction.type == Type::f64 || instruction.source_type == Type::f64;
}

/// A chain of operations, each waiting for the one before.
using Chain = std::vector<std::pair<Pipe, int>>;

Chain chain_of(const Instruction& instruction) {
  const Op op = instruction.op;
  const bool is_real = ptx::is_float(instruction.type) || ptx::is_float(instruction.source_type);
  const bool is_wide = ptx::bits_of(instruction.type) == 64;
  if (ptx::ends_block(op) || op == Op::barrier) return {{Pipe::branch, 1}};
  if (ptx::is_access(op) || op == Op::shfl) return {{Pipe::memory, 1}};
  if ((op == Op::div || op == Op::rem) && !is_real)
    return {{Pipe::special, 3}, {Pipe::fma, is_wide ? 12 : 8}, {Pipe::alu, 7}};
  if (is_routine(instruction)) {
    const Pipe pipe = is_wide ? Pipe::f64 : Pipe::fma;
    return {{Pipe::special, 1}, {pipe, is_wide ? 8 : 5}, {Pipe::alu, 2}, {Pipe::branch, 1}};
  }
  if (op == Op::div || (op >= Op::rcp && op <= Op::tanh)) return {{Pipe::fma, 1}, {Pipe::special, 1}};
  if (op == Op::popc || op == Op::clz || op == Op::brev || op == Op::bfind) return {{Pipe::special, 1}};
  if (op == Op::cvt && is_real) {
    const bool is_fast = instruction.type == Type::f32 && ptx::bits_of(instruction.source_type) == 32 &&
                         !instruction.to_integer;
    return {{is_fast ? Pipe::alu : Pipe::special, 1}};
  }
  if (op == Op::mov) return {{Pipe::special, 1}};  // Only one that reads a thread's index is left.
  if (is_double(instruction) && op != Op::selp) return {{Pipe::f64, 1}};
  const bool is_sum = op >= Op::add && op <= Op::mad;
  return {{is_sum ? Pipe::fma : Pipe::alu, is_wide && (op == Op::mul || op == Op::mad) ? 3 : 1}};
}

Arithmetic arithmetic_of(const Instruction& instruction, Pipe pipe) {
  if (pipe == Pipe::f64) return Arithmetic::f64;
  if (pipe == Pipe::special && instruction.op != Op::mov) return Arithmetic::real_multiply;
  const bool multiplies = pipe == Pipe::fma && instruction.op != Op::add && instruction.op != Op::sub;
  if (pipe == Pipe::fma && ptx::is_float(instruction.type))
    return multiplies ? Arithmetic::real_multiply : Arithmetic::real_add;
  return multiplies ? Arithmetic::integer_multiply : Arithmetic::integer_add;
}

class Lowering {
 public:
  Lowering(const ptx::Program& program, const ptx::Flow& flow)
      : program_(program), readers_(program.registers.size()) {
    for (const Type type : program.registers) code_.words.push_back(words_of(type));
    for (const Instruction& instruction : program.code)
      for_each_read(instruction, [&](std::uint32_t r) { readers_[r].push_back(&instruction); });
    for (int number = 0; const ptx::BasicBlock& block : flow.blocks) {
      code_.blocks.push_back(schedule(block, 1));
      const bool repeats = std::ranges::count(block.successors, number++) > 0;
      code_.unrolled.push_back(repeats && unrolls(block) ? schedule(block, unrolled_trips) : Schedule());
    }
  }

  Code take() && { return std::move(code_); }

 private:
  [[nodiscard]] bool is_read_only_by(const Instruction& instruction, auto test) const {
    const ptx::Operand& result = instruction.results[0];
    return result.is_register() && std::ranges::all_of(readers_[result.index], test);
  }

  [[nodiscard]] bool is_folded(const Instruction& instruction) const {
    const Op op = instruction.op;
    if (is_operand(instruction) || op == Op::nop || op == Op::warp_barrier) return true;
    if (ptx::is_access(op)) return instruction.space == Space::frame || instruction.space == Space::parameter;
    if (op == Op::mov) return instruction.sources[0].kind != Kind::special;
    if (op == Op::pack || op == Op::unpack || op == Op::cvta || op == Op::cvta_to) return true;
    if (op == Op::cvt) return !ptx::is_float(instruction.type) && !ptx::is_float(instruction.source_type);
    if (op == Op::neg || op == Op::abs) return ptx::is_float(instruction.type);
    if (instruction.type == Type::pred && ptx::is_lanewise(op)) return true;  // A comparison takes it in.
    const bool scales = op == Op::shl || (op == Op::mul && instruction.mode != ptx::Mode::hi);
    return scales && !is_double(instruction) && is_read_only_by(instruction, [](const Instruction* reader) {
             return reader->op == Op::add || reader->op == Op::sub;
           });
  }

  static bool is_increment(const Instruction& instruction) {
    return instruction.op == Op::add && !ptx::is_float(instruction.type) &&
           instruction.sources[1].kind == Kind::constant;
  }

  /// The front end has unrolled it four times, with a counter that steps by four, and it is still small.
  [[nodiscard]] bool unrolls(const ptx::BasicBlock& block) const {
    const auto first = program_.code.begin() + block.begin;
    const auto last = program_.code.begin() + block.end;
    const auto counts = [&](const Instruction& instruction) {
      return is_increment(instruction) && instruction.type == Type::s32 &&
             std::abs(static_cast<int>(program_.constants[instruction.sources[1].index])) == 4;
    };
    const auto [begin, end] = code_.blocks.back();
    const auto is_issued = [](const Operation& each) { return each.pipe != Pipe::none; };
    const auto is_slow = [](const Operation& each) { return each.pipe == Pipe::special || each.is_barrier; };
    const auto operations = code_.operations.begin();
    return std::any_of(first, last, counts) && std::none_of(operations + begin, operations + end, is_slow) &&
           std::count_if(operations + begin, operations + end, is_issued) <= most_unrolled;
  }

  /// In all trips but the last, a loop needs no test and no counters.
  [[nodiscard]] bool is_overhead(const Instruction& instruction) const {
    return instruction.op == Op::bra || is_increment(instruction) ||
           (instruction.op == Op::setp &&
            is_read_only_by(instruction, [](const Instruction* reader) { return reader->op == Op::bra; }));
  }

  void expand(Operation operation, std::vector<Operation>& operations) const {
    const Instruction& instruction = program_.code[operation.pc];
    operation.is_barrier = instruction.op == Op::barrier && instruction.mode != ptx::Mode::arrive;
    for (const auto& [pipe, count] : chain_of(instruction)) {
      operation.pipe = pipe;
      operation.latency = latency_of(pipe);
      operation.arithmetic = arithmetic_of(instruction, pipe);
      for (int link = 0; link < count; ++link) {
        operations.push_back(operation);
        operation.sources = operation.results;
      }
    }
  }

  Schedule schedule(const ptx::BasicBlock& block, int trips) {
    std::vector<Operation> operations;
    std::map<std::uint32_t, std::uint32_t> renamed;
    const std::uint32_t length = block.end - block.begin;
    for (std::uint32_t step = 0; step < trips * length; ++step) {
      const bool is_last_trip = step >= (trips - 1) * length;
      Operation operation{.pc = block.begin + step % length, .step = step};
      const Instruction& instruction = program_.code[operation.pc];
      for_each_read(instruction, [&](std::uint32_t r) {
        operation.sources.push_back(renamed.emplace(r, r).first->second);
      });
      for_each_written(instruction, [&](std::uint32_t r) {
        operation.results.push_back(renamed[r] = is_last_trip ? r : code_.words.size());
        if (!is_last_trip) code_.words.push_back(code_.words[r]);
      });
      if (is_folded(instruction) || (!is_last_trip && is_overhead(instruction))) {
        if (!operation.results.empty()) operations.push_back(std::move(operation));
      } else {
        expand(std::move(operation), operations);
      }
    }
    reorder(program_, operations);
    const auto begin = static_cast<std::uint32_t>(code_.operations.size());
    std::ranges::move(operations, std::back_inserter(code_.operations));
    return {begin, static_cast<std::uint32_t>(code_.operations.size())};
  }

  const ptx::Program& program_;
  std::vector<std::vector<const Instruction*>> readers_;
  Code code_;
};

}  // namespace

bool is_operand(const Instruction& instruction) {
  if (instruction.op != Op::mov && instruction.op != Op::ld) return false;
  const ptx::Operand& source = instruction.sources[0];
  if (instruction.op == Op::ld)
    return !source.is_register() &&
           (instruction.space == Space::parameter || instruction.space == Space::constant);
  const auto special = static_cast<ptx::Special>(source.index);
  return source.kind == Kind::constant || (source.kind == Kind::special && special >= ptx::Special::ntid_x &&
                                           special <= ptx::Special::nctaid_z);
}

bool is_routine(const Instruction& instruction) {
  const Op op = instruction.op;
  return (op == Op::div || op == Op::rcp || op == Op::sqrt || op == Op::rsqrt) &&
         ptx::is_float(instruction.type) && instruction.name.find("approx") == std::string::npos &&
         instruction.name.find("full") == std::string::npos;
}

Code lower(const ptx::Program& program, const ptx::Flow& flow) { return Lowering(program, flow).take(); }

}  // namespace warpfit::scalar
