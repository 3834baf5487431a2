#include "kernel/scalar/value.hpp"

#include <algorithm>
#include <bit>

#include "kernel/ptx/execute.hpp"

namespace warpfit::scalar {
namespace {

using ptx::Mode;
using ptx::Op;
using ptx::Space;
using enum Value::Kind;

constexpr std::uint32_t low_mask(int bits) { return bits == 32 ? ~0U : (1U << bits) - 1; }

/// Of a uniform value: its low bits that are surely zero.
int zero_bits(const Value& value) { return std::min(value.known, std::countr_zero(value.offsets[0])); }

bool gives_all_lanes_one_result(const ptx::Instruction& instruction, std::span<const Value> in) {
  switch (instruction.op) {
    case Op::shfl:
      return instruction.mode == Mode::idx && in[1].is_uniform() && in[2].is(31);
    case Op::vote:
      return in.size() > 1 && in[1].is_uniform();
    case Op::redux:
      return in[1].is(~0U);
    default:
      return instruction.op == Op::activemask || instruction.op == Op::barrier;
  }
}

}  // namespace

Value Value::constant(std::uint64_t bits) {
  Value value{uniform, 32};
  value.offsets.fill(static_cast<std::uint32_t>(bits));
  return value;
}

bool is_per_lane(const ptx::Instruction& instruction, Space space) {
  const Op op = instruction.op;
  if (op == Op::ld || op == Op::st)
    return space == Space::local || space == Space::frame || space == Space::generic;
  return ptx::is_access(op) || ptx::is_collective(op) || op == Op::unsupported;
}

bool is_per_lane(const ptx::Program& program, const ptx::Instruction& instruction) {
  if (!ptx::is_access(instruction.op) || instruction.space != Space::parameter)
    return is_per_lane(instruction, instruction.space);
  const ptx::Operand& address = instruction.sources[0];
  return address.kind != ptx::Operand::Kind::constant ||
         program.constants[address.index] + instruction.offset < ptx::region_address(0);
}

template <class Function>
Value Domain::pattern(int known, const Function& offset) const {
  Value value{patterned, std::min(known, 32)};
  for (int lane = 0; lane < lanes_; ++lane) value.offsets[lane] = offset(lane);
  return value;
}

bool Domain::is_affine(const Value& value) const {
  if (value.kind != patterned) return value.kind != varying;
  const auto& at = value.offsets;
  for (int lane = 2; lane < lanes_; ++lane) {
    if (at[lane] - at[lane - 1] != at[1] - at[0]) return false;
  }
  return true;
}

/// Whether the lanes differ only below that bit. No carry can tell them apart where the base has zeros.
bool Domain::share_high_bits(const Value& value, int low_bits) const {
  const std::uint32_t high = ~low_mask(std::min(low_bits, value.known));
  return value.has_offsets() && std::all_of(value.offsets.begin(), value.offsets.begin() + lanes_,
                                            [&](auto at) { return ((at ^ value.offsets[0]) & high) == 0; });
}

Value Domain::either(const Value& a, const Value& b) const {
  if (a.kind == unset || b.kind == unset) return a.kind == unset ? b : a;
  if (a.has_offsets() && b.has_offsets()) {
    const Value gap = pattern(32, [&](int lane) { return a.offsets[lane] - b.offsets[lane]; });
    if (share_high_bits(gap, 0))
      return {std::max(a.kind, b.kind), std::min({a.known, b.known, zero_bits(gap)}), a.offsets};
  }
  return {is_affine(a) && is_affine(b) ? strided : varying};
}

Value Domain::mixed(const Value& value, std::uint32_t reg) const {
  if (!value.is_exact()) return {varying};
  return {ptx::bits_of(program_.registers[reg]) > 32 ? patterned : value.kind, 32, value.offsets};
}

bool Domain::can_compute(const ptx::Instruction& instruction, std::span<const Value> sources) const {
  const auto is_wide = [&](const ptx::Operand& source) {
    return source.is_register() && ptx::bits_of(program_.registers[source.index]) > 32;
  };
  return !ptx::is_float(instruction.type) && !ptx::is_float(instruction.source_type) &&
         std::ranges::all_of(sources, &Value::is_exact) && std::ranges::none_of(instruction.sources, is_wide);
}

/// With every bit of the sources known, the interpreter's own arithmetic gives the result.
Value Domain::compute(const ptx::Instruction& instruction, std::span<const Value> sources, int place) const {
  std::array<ptx::Row, ptx::most_sources> rows{};
  std::array<const std::uint64_t*, ptx::most_sources> in{};
  std::ranges::transform(rows, in.begin(), [](const ptx::Row& row) { return row.data(); });
  for (std::size_t s = 0; const ptx::Operand& source : instruction.sources) {
    std::ranges::copy(sources[s].offsets, rows[s].begin());
    if (source.kind == ptx::Operand::Kind::constant)
      rows[s].fill(program_.constants[source.index] ^ (source.negated ? 1 : 0));
    ++s;
  }
  std::array<ptx::Row, ptx::most_results> out{};
  if (!ptx::compute_integer({instruction, lanes_, ~ptx::Mask{0} >> (64 - lanes_), in, out})) return {varying};
  const std::span results(out[place].data(), lanes_);
  const std::uint64_t width = ptx::mask_of(program_.registers[instruction.results[place].index]);
  for (std::uint64_t& bits : results) bits &= width;
  if (std::ranges::count(results, results[0]) == lanes_) return Value::constant(results[0]);
  return pattern(32, [&](int lane) { return results[lane]; });
}

Value Domain::sum(const Value& a, const Value& b) const {
  if (a.has_offsets() && b.has_offsets())
    return pattern(std::min(a.known, b.known), [&](int lane) { return a.offsets[lane] + b.offsets[lane]; });
  return {is_affine(a) && is_affine(b) ? strided : varying};
}

Value Domain::product(const Value& a, const Value& b) const {
  if (a.is_uniform() && (!b.is_uniform() || (a.is_exact() && !b.is_exact()))) return product(b, a);
  if (!b.is_uniform()) return {varying};
  if (b.is_exact() && a.has_offsets())
    return pattern(a.known + zero_bits(b), [&](int lane) { return a.offsets[lane] * b.offsets[0]; });
  if (a.is_uniform()) return {patterned, std::min(32, zero_bits(a) + zero_bits(b))};
  return {is_affine(a) ? strided : varying};
}

/// The base passes through unchanged, or vanishes, if `b` treats all of its bits alike.
Value Domain::bitwise(const ptx::Instruction& instruction, const Value& a, const Value& b) const {
  if (a.is_exact() && !b.is_exact()) return bitwise(instruction, b, a);
  if (!a.has_offsets() || !b.is_exact()) return {varying};
  const std::uint32_t high = ~low_mask(a.known);
  const auto high_bits_are = [&](std::uint32_t bits) {
    return std::all_of(b.offsets.begin(), b.offsets.begin() + lanes_,
                       [&](auto at) { return (at & high) == bits; });
  };
  const Op op = instruction.op;
  const auto apply = [&](int lane) {
    const std::uint32_t x = a.offsets[lane];
    const std::uint32_t y = b.offsets[lane];
    return op == Op::bit_and ? x & y : op == Op::bit_or ? x | y : x ^ y;
  };
  if (high_bits_are(0)) return pattern(op == Op::bit_and ? 32 : a.known, apply);
  if (op != Op::bit_and) return {varying};
  if (high_bits_are(high)) return pattern(a.known, apply);
  return b.is_uniform() && share_high_bits(a, zero_bits(b)) ? Value{patterned, zero_bits(b)} : Value{varying};
}

/// The low 32 bits of the first result.
Value Domain::integer(const ptx::Instruction& instruction, std::span<const Value> in) const {
  const bool is_low = instruction.mode != Mode::hi;
  const bool shifts_by_constant = in.size() == 2 && in[1].is_uniform() && in[1].is_exact();
  const int shift = shifts_by_constant ? static_cast<int>(std::min(in[1].offsets[0], 32U)) : 0;
  switch (instruction.op) {
    case Op::mov:
    case Op::cvt:
    case Op::cvta:
    case Op::cvta_to:
      return in[0];
    case Op::selp:
      return in[2].is_uniform() ? either(in[0], in[1]) : Value{varying};
    case Op::add:
      return sum(in[0], in[1]);
    case Op::sub:
      return sum(in[0], product(in[1], Value::constant(~0U)));
    case Op::neg:
      return product(in[0], Value::constant(~0U));
    case Op::mul:
      return is_low ? product(in[0], in[1]) : Value{varying};
    case Op::mad:
      return is_low ? sum(product(in[0], in[1]), in[2]) : Value{varying};
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
      return bitwise(instruction, in[0], in[1]);
    case Op::shl:
      return product(in[0], shifts_by_constant ? Value::constant(std::uint64_t{1} << shift)
                                               : Value{in[1].is_uniform() ? uniform : varying});
    case Op::shr:
      return {ptx::bits_of(instruction.type) == 32 && share_high_bits(in[0], shift) && shifts_by_constant
                  ? patterned
                  : varying};
    default:
      return {varying};
  }
}

Value Domain::result(const ptx::Instruction& instruction, std::span<const Value> sources, int place) const {
  if (gives_all_lanes_one_result(instruction, sources)) return {uniform};
  if (is_per_lane(program_, instruction)) return {varying};
  const bool is_lanewise = ptx::is_lanewise(instruction.op);
  if (is_lanewise && can_compute(instruction, sources)) return compute(instruction, sources, place);
  const auto is_word = [](ptx::Type type) { return !ptx::is_float(type) && ptx::bits_of(type) >= 32; };
  const bool is_plain = is_lanewise && place == 0 && is_word(instruction.type) &&
                        is_word(instruction.source_type) && !instruction.saturates && !instruction.carries_in;
  Value value = is_plain ? integer(instruction, sources) : Value{varying};
  const bool is_narrow = ptx::bits_of(program_.registers[instruction.results[place].index]) <= 32;
  if (std::ranges::all_of(sources, &Value::is_uniform) || (is_narrow && share_high_bits(value, 0)))
    value.kind = uniform;
  return value;
}

}  // namespace warpfit::scalar
