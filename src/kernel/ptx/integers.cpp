// Lanewise operations on integers and bits. All widths share one form: values are extended to 64 bits where
// the upper bits matter, and cut to their register afterwards.
#include <algorithm>
#include <bit>

#include "kernel/ptx/execute.hpp"
#include "kernel/ptx/reals.hpp"

namespace warpfit::ptx {
namespace {

using Word = std::uint64_t;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

/// A type's constants, worked out once for all lanes.
struct Width {
  explicit Width(Type type)
      : bits(bits_of(type)), mask(mask_of(type)), sign(is_signed(type) ? Word{1} << (bits - 1) : 0) {}

  /// Keeps the type's order among unsigned words.
  [[nodiscard]] Word key(Word value) const { return (value & mask) ^ sign; }
  [[nodiscard]] Word extended(Word value) const { return key(value) - sign; }
  [[nodiscard]] Wide wide(Word value) const { return Wide{key(value)} - sign; }

  [[nodiscard]] Word high_product(Word a, Word b) const {
    return static_cast<Word>(static_cast<UnsignedWide>(wide(a)) * static_cast<UnsignedWide>(wide(b)) >> bits);
  }

  Word bits;
  Word mask;
  Word sign;
};

Word low_bits(Word count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

Word clamped(Wide value, Width to) {
  return static_cast<Word>(std::clamp(value, -Wide{to.sign}, Wide{to.mask - to.sign}));
}

void with_carry(const Lanes& lanes, Width w) {
  const Instruction& instruction = lanes.instruction;
  for (int lane = 0; lane < lanes.count; ++lane) {
    Word a = lanes.in[0][lane];
    Word b = lanes.in[1][lane];
    if (instruction.op == Op::mad) {
      a = instruction.mode == Mode::hi ? w.high_product(a, b) : a * b;
      b = lanes.in[2][lane];
    }
    const Wide addend =
        Wide{b & w.mask} + (instruction.carries_in ? lanes.in[instruction.sources.size() - 1][lane] : 0);
    const Wide sum = Wide{a & w.mask} + (instruction.op == Op::sub ? -addend : addend);
    lanes.out[0][lane] = static_cast<Word>(sum);
    lanes.out[1][lane] = static_cast<Word>(sum >> w.bits);
  }
}

void multiply(const Lanes& lanes, Width w) {
  const Op op = lanes.instruction.op;
  const Mode mode = lanes.instruction.mode;
  const Word addend = op == Op::mad || op == Op::mad24 ? ~Word{0} : 0;
  if (op == Op::mul24 || op == Op::mad24) {
    w.mask >>= 8;
    w.sign >>= 8;
    const int shift = mode == Mode::hi ? 16 : 0;
    lanes.each(
        [=](Word a, Word b, Word c) { return (w.extended(a) * w.extended(b) >> shift) + (c & addend); });
  } else if (mode == Mode::hi) {
    lanes.each([=](Word a, Word b, Word c) { return w.high_product(a, b) + (c & addend); });
  } else {
    lanes.each([=](Word a, Word b, Word c) { return w.extended(a) * w.extended(b) + (c & addend); });
  }
}

Word divide(Word a, Word b, Width w, bool remainder) {
  a = w.extended(a);
  b = w.extended(b);
  if (b == 0) return ~Word{0};
  if (w.sign == 0) return remainder ? a % b : a / b;
  if (b == ~Word{0}) return remainder ? 0 : -a;
  const auto x = static_cast<std::int64_t>(a);
  const auto y = static_cast<std::int64_t>(b);
  return remainder ? x % y : x / y;
}

Word extract_field(Word a, Word start, Word length, Width w) {
  if (length == 0) return 0;
  const Word kept = start >= w.bits ? 0 : low_bits(std::min(length, w.bits - start));
  const bool negative = w.sign != 0 && (a >> std::min(start + length - 1, w.bits - 1) & 1) != 0;
  return (a >> start % 64 & kept) | (negative ? ~kept : 0);
}

Word permute(Word bytes, Word selector) {
  Word result = 0;
  for (int i = 0; i < 4; ++i, selector >>= 4) {
    const Word byte = bytes >> (8 * (selector & 7)) & 0xff;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * i);
  }
  return result;
}

Word look_up(Word a, Word b, Word c, Word table) {
  Word result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((table >> row & 1) != 0)
      result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) & ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

/// The operations that are too rare to need a loop of their own.
Word rare(const Instruction& instruction, Width w, Word a, Word b, Word c, Word d) {
  const Word pair = b << 32 | (a & 0xffffffff);
  const auto amount = [&](Word count) {
    return instruction.saturates ? std::min<Word>(count & 0xffffffff, 32) : count % 32;
  };
  Word result = 0;
  switch (instruction.op) {
    case Op::cnot:
      return (a & w.mask) == 0 ? 1 : 0;
    case Op::sad:
      return c + std::max(w.key(a), w.key(b)) - std::min(w.key(a), w.key(b));
    case Op::popc:
      return std::popcount(a & w.mask);
    case Op::clz:
      return w.bits - std::bit_width(a & w.mask);
    case Op::lop3:
      return look_up(a, b, c, d);
    case Op::prmt:
      return permute(pair, c);
    case Op::bfe:
      return extract_field(a, b & 0xff, c & 0xff, w);
    case Op::bmsk:
      return low_bits(amount(b)) << amount(a);
    case Op::shf:
      return instruction.mode == Mode::left ? pair << amount(c) >> 32 : pair >> amount(c);
    case Op::bfi:
      result = (c & 0xff) >= 64 ? 0 : low_bits(d & 0xff) << c % 64;
      return (b & ~result) | (a << c % 64 & result);
    case Op::bfind:
      result = std::bit_width(((a & w.sign) != 0 ? ~a : a) & w.mask);
      return instruction.mode == Mode::shiftamt && result > 0 ? w.bits - result : result - 1;
    case Op::brev:
      for (Word bit = 0; bit < w.bits; ++bit) result = result << 1 | (a >> bit & 1);
      return result;
    default:  // dp4a
      for (int shift = 0; shift < 32; shift += 8) {
        c += extend(a >> shift, w.sign != 0 ? Type::s8 : Type::u8) *
             extend(b >> shift, is_signed(instruction.source_type) ? Type::s8 : Type::u8);
      }
      return c;
  }
}

void repack(const Lanes& lanes, Width w) {
  const bool packs = lanes.instruction.op == Op::pack;
  const std::size_t parts = (packs ? lanes.instruction.sources : lanes.instruction.results).size();
  const Word bits = w.bits / parts;
  for (int lane = 0; lane < lanes.count; ++lane) {
    Word whole = 0;
    for (std::size_t part = 0; part < parts; ++part) {
      whole |= (lanes.in[part][lane] & low_bits(bits)) << (part * bits);
      lanes.out[part][lane] = lanes.in[0][lane] >> (part * bits);
    }
    if (packs) lanes.out[0][lane] = whole;
  }
}

void convert_address(const Lanes& lanes) {
  const Instruction& instruction = lanes.instruction;
  const Word window = instruction.space == Space::shared  ? shared_window
                      : instruction.space == Space::local ? local_window
                                                          : 0;
  if (instruction.op == Op::isspacep)
    return lanes.each([=](Word a, Word, Word) { return a >> 60 == window >> 60; });
  const Word added = instruction.offset + (instruction.op == Op::cvta ? window : -window);
  lanes.each([=](Word a, Word, Word) { return a + added; });
}

void compute_saturated(const Lanes& lanes, Width w) {
  const Width from(lanes.instruction.source_type);
  const int sign = lanes.instruction.op == Op::add ? 1 : lanes.instruction.op == Op::sub ? -1 : 0;
  lanes.each([=](Word a, Word b, Word) { return clamped(from.wide(a) + sign * from.wide(b), w); });
}

void compute_plain(const Lanes& lanes, Width w) {
  const Instruction& instruction = lanes.instruction;
  const Width from(instruction.source_type);
  switch (instruction.op) {
    case Op::mov:
      return lanes.each([](Word a, Word, Word) { return a; });
    case Op::selp:
      return lanes.each([](Word a, Word b, Word c) { return b ^ ((a ^ b) & -c); });
    case Op::add:
      return lanes.each([](Word a, Word b, Word) { return a + b; });
    case Op::sub:
      return lanes.each([](Word a, Word b, Word) { return a - b; });
    case Op::neg:
      return lanes.each([](Word a, Word, Word) { return -a; });
    case Op::bit_and:
      return lanes.each([](Word a, Word b, Word) { return a & b; });
    case Op::bit_or:
      return lanes.each([](Word a, Word b, Word) { return a | b; });
    case Op::bit_xor:
      return lanes.each([](Word a, Word b, Word) { return a ^ b; });
    case Op::bit_not:
      return lanes.each([](Word a, Word, Word) { return ~a; });
    case Op::abs:
      return lanes.each([=](Word a, Word, Word) { return (a & w.sign) != 0 ? -a : a; });
    case Op::min:
      return lanes.each([=](Word a, Word b, Word) { return w.key(a) < w.key(b) ? a : b; });
    case Op::max:
      return lanes.each([=](Word a, Word b, Word) { return w.key(a) > w.key(b) ? a : b; });
    case Op::cvt:
      return lanes.each([=](Word a, Word, Word) { return w.extended(from.extended(a)); });
    case Op::shl:
      return lanes.each([](Word a, Word b, Word) { return b < 64 ? a << b : 0; });
    case Op::shr:
      return lanes.each([=](Word a, Word b, Word) {
        const Word fill = (a & w.sign) != 0 ? ~Word{0} : 0;
        return (b < 64 ? (w.extended(a) ^ fill) >> b : 0) ^ fill;
      });
    case Op::div:
    case Op::rem:
      return lanes.each([w, remainder = instruction.op == Op::rem](Word a, Word b, Word) {
        return divide(a, b, w, remainder);
      });
    case Op::setp:
    case Op::set:
      lanes.each([=](Word a, Word b, Word) {
        return Word{1} + (from.key(a) >= from.key(b)) + 2 * (from.key(a) > from.key(b));
      });
      return conclude_comparison(lanes);
    case Op::mul:
    case Op::mad:
    case Op::mul24:
    case Op::mad24:
      return multiply(lanes, w);
    case Op::pack:
    case Op::unpack:
      return repack(lanes, w);
    case Op::cvta:
    case Op::cvta_to:
    case Op::isspacep:
      return convert_address(lanes);
    default:
      for_each_lane(lanes.mask, [&](int lane) {
        lanes.out[0][lane] =
            rare(instruction, w, lanes.in[0][lane], lanes.in[1][lane], lanes.in[2][lane], lanes.in[3][lane]);
      });
  }
}

}  // namespace

bool compute_integer(const Lanes& lanes) {
  const Instruction& instruction = lanes.instruction;
  const Op op = instruction.op;
  const Width w(instruction.type);
  if (op >= Op::copysign || op == Op::testp || instruction.relu) return false;
  if (instruction.carries_in || instruction.carries_out) {
    with_carry(lanes, w);
  } else if (instruction.saturates && op != Op::shf && op != Op::bmsk) {
    compute_saturated(lanes, w);
    return op == Op::add || op == Op::sub || op == Op::cvt;
  } else {
    compute_plain(lanes, w);
  }
  return true;
}

void conclude_comparison(const Lanes& lanes) {
  const Instruction& instruction = lanes.instruction;
  const Word outcomes = instruction.outcomes;
  Row& holds = lanes.out[0];
  const int count = lanes.count;
  for (int lane = 0; lane < count; ++lane) holds[lane] = ((holds[lane] & outcomes) + 15) >> 4;
  if (instruction.op == Op::setp && instruction.results.size() == 1 && instruction.mode == Mode::none) return;
  const Word truth =
      is_float(instruction.type) && instruction.op == Op::set ? from_real(1, instruction.type) : ~Word{0};
  const Mode mode = instruction.mode == Mode::none ? Mode::max : instruction.mode;
  for (int lane = 0; lane < count; ++lane) {
    const Word other = instruction.mode == Mode::none ? 0 : lanes.in[2][lane];
    lanes.out[1][lane] = combine(mode, Type::pred, holds[lane] ^ 1, other);
    holds[lane] = combine(mode, Type::pred, holds[lane], other) * truth;
  }
}

Word combine(Mode mode, Type type, Word old, Word value, Word swap) {
  const Width w(type);
  switch (mode) {
    case Mode::add:
      if (!is_float(type)) return old + value;
      return from_real(to_real(old, type) + to_real(value, type), type) |
             (is_pair(type) ? from_real(to_real(old >> 16, type) + to_real(value >> 16, type), type) << 16
                            : 0);
    case Mode::min:
      return w.key(old) < w.key(value) ? old : value;
    case Mode::max:
      return w.key(old) > w.key(value) ? old : value;
    case Mode::inc:
      return w.key(old) >= w.key(value) ? 0 : old + 1;
    case Mode::dec:
      return w.key(old) == 0 || w.key(old) > w.key(value) ? value : old - 1;
    case Mode::cas:
      return w.key(old) == w.key(value) ? swap : old;
    case Mode::bit_and:
      return old & value;
    case Mode::bit_or:
      return old | value;
    case Mode::bit_xor:
      return old ^ value;
    default:
      return value;
  }
}

}  // namespace warpfit::ptx
