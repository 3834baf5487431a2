#include "kernel/ptx/opcode.hpp"

#include <optional>

#include "kernel/ptx/reals.hpp"
#include "kernel/ptx/tokens.hpp"

namespace warpfit::ptx {
namespace {

// In the order of `Op` and `Mode`. A dash stands for one that has no name of its own.
constexpr std::string_view op_names =
    "mov - - selp cvt cvta - isspacep setp set testp add sub mul mad div rem abs neg min max mul24 mad24 sad "
    "dp4a and or xor not cnot lop3 shl shr shf popc clz brev bfind bfe bfi bmsk prmt copysign rcp sqrt rsqrt "
    "sin cos lg2 ex2 tanh ld st atom - shfl vote match redux activemask - bar bra exit trap";
constexpr std::string_view mode_names =
    "- lo hi wide up down bfly idx all any uni ballot l r arrive popc shiftamt add min max inc dec exch cas "
    "and or xor finite infinite number notanumber normal subnormal";

/// Caching, ordering and precision: one thread at a time, computing exactly, satisfies them all.
constexpr std::string_view harmless =
    "sync aligned volatile relaxed acquire release acq_rel weak cta gpu sys ca cg cs lu cv wb wt approx full "
    "noftz wrap red async";

std::optional<Op> op_named(std::string_view name, std::string_view base) {
  if (name == "bar.warp.sync") return Op::warp_barrier;
  if (name.starts_with("cp.async.c") && name.find(".global") != std::string_view::npos) return Op::copy;
  if (name.starts_with("cp.async.wait") || name == "cp.async.commit_group") return Op::nop;
  if (position_among("membar fence prefetch prefetchu nanosleep griddepcontrol pmevent", base))
    return Op::nop;
  constexpr std::array aliased{Op::mad,  Op::add,     Op::sub, Op::mad, Op::ld,
                               Op::atom, Op::barrier, Op::bra, Op::bra};
  if (const auto at = position_among("fma addc subc madc ldu red barrier brx ret", base)) return aliased[*at];
  const auto at = base == "-" ? std::nullopt : position_among(op_names, base);
  return at ? std::optional(static_cast<Op>(*at)) : std::nullopt;
}

bool read_comparison(std::string_view word, Instruction& instruction) {
  if (instruction.op != Op::setp && instruction.op != Op::set) return false;
  auto at = position_among("- lt eq le gt ne ge num nan ltu equ leu gtu neu geu", word);
  if (!at) at = position_among("- lo - ls hi - hs", word);
  if (at) instruction.outcomes = *at;
  return at.has_value();
}

bool read_flag(std::string_view word, Instruction& instruction) {
  const auto at = position_among("ftz sat clamp relu NaN nc cc", word);
  const std::array flags{&instruction.flushes,    &instruction.saturates, &instruction.saturates,
                         &instruction.relu,       &instruction.keeps_nan, &instruction.read_only,
                         &instruction.carries_out};
  if (at) *flags[*at] = true;
  return at.has_value();
}

bool read_modifier(std::string_view word, Instruction& instruction) {
  if (const auto type = type_named(word)) {
    if (instruction.type == Type::none) instruction.type = *type;
    instruction.source_type = *type;
  } else if (const auto space = space_named(word)) {
    instruction.space = *space;
  } else if (const auto rounding = position_among("rn rz rm rp rni rzi rmi rpi", word)) {
    instruction.rounding = static_cast<Rounding>(*rounding % 4);
    instruction.to_integer = *rounding >= 4;
  } else if (read_comparison(word, instruction) || read_flag(word, instruction)) {
    return true;
  } else if (const auto mode = position_among(mode_names, word)) {
    instruction.mode = static_cast<Mode>(*mode);
  } else if (word == "to" && instruction.op == Op::cvta) {
    instruction.op = Op::cvta_to;
  } else if (word == "v2" || word == "v4") {
    return instruction.op == Op::ld || instruction.op == Op::st;
  } else {
    return position_among(harmless, word) || word.starts_with("L1::") || word.starts_with("L2::");
  }
  return true;
}

/// Those of a lanewise operation, without a carry.
int source_count(const Instruction& instruction) {
  using enum Op;
  switch (instruction.op) {
    case bfi:
    case lop3:
      return 4;
    case selp:
    case mad:
    case mad24:
    case sad:
    case dp4a:
    case shf:
    case bfe:
    case prmt:
      return 3;
    case setp:
    case set:
      return instruction.mode == Mode::none ? 2 : 3;
    case cvt:
      return is_pair(instruction.type) ? 2 : 1;
    case add:
    case sub:
    case mul:
    case div:
    case rem:
    case min:
    case max:
    case mul24:
    case bit_and:
    case bit_or:
    case bit_xor:
    case shl:
    case shr:
    case bmsk:
    case copysign:
      return 2;
    default:
      return 1;
  }
}

}  // namespace

Instruction decode_opcode(std::string_view name) {
  const std::string_view base = name.substr(0, name.find('.'));
  Instruction instruction{.op = op_named(name, base).value_or(Op::unsupported), .name = std::string(name)};
  instruction.carries_in = position_among("addc subc madc", base).has_value();
  if (instruction.op >= Op::nop || instruction.op == Op::warp_barrier) return instruction;
  for (std::string_view rest = name.substr(base.size()); !rest.empty();) {
    const std::string_view word = rest.substr(1, rest.find('.', 1) - 1);
    rest.remove_prefix(word.size() + 1);
    if (!read_modifier(word, instruction)) instruction.op = Op::unsupported;
  }
  return instruction;
}

bool has_result(const Instruction& instruction) {
  using enum Op;
  const Op op = instruction.op;
  if (op == barrier) return instruction.type != Type::none;
  if (op == atom) return instruction.name.starts_with("atom");
  return op != st && op != copy && op < warp_barrier;
}

bool has_its_operands(const Instruction& instruction) {
  using enum Op;
  const int results = static_cast<int>(instruction.results.size()) - instruction.carries_out;
  const int sources = static_cast<int>(instruction.sources.size()) - instruction.carries_in;
  if (instruction.results.size() > most_results || instruction.sources.size() > most_sources) return false;
  const bool one_or_two = results == 1 || results == 2;
  switch (instruction.op) {
    case pack:
      return results == 1 && (sources == 2 || sources == 4);
    case unpack:
      return (results == 2 || results == 4) && sources == 1;
    case setp:
      return one_or_two && sources == source_count(instruction);
    case ld:
      return results >= 1 && results != 3 && sources == 1;
    case st:
      return sources >= 2 && sources != 4;
    case atom:
      return results <= 1 && sources == (instruction.mode == Mode::cas ? 3 : 2);
    case copy:
      return sources == 3 || sources == 4;
    case shfl:
      return one_or_two && sources == 4;
    case vote:
    case redux:
    case match:
      return one_or_two && sources == 2;
    case activemask:
      return results == 1 && sources == 0;
    case warp_barrier:
      return sources == 1;
    case barrier:
      return results <= 1 && sources == 2 + results;
    case bra:
      return sources <= 1;
    case exit:
    case trap:
      return sources == 0;
    default:
      return results == 1 && sources == source_count(instruction);
  }
}

}  // namespace warpfit::ptx
