// Lanewise operations on floating-point numbers. All but the commonest are done in double and rounded once.
// Approximate instructions are exact here, so their last bits may differ from a GPU's.
#include <algorithm>
#include <cfenv>
#include <cmath>
#include <type_traits>

#include "kernel/ptx/execute.hpp"
#include "kernel/ptx/reals.hpp"

namespace warpfit::ptx {
namespace {

using Word = std::uint64_t;

/// A NaN counts as missing, and minus zero as less than zero.
template <class Real>
Real least(Real a, Real b) {
  return b < a || std::isnan(a) || (a == b && std::signbit(b)) ? b : a;
}

template <class Real>
[[gnu::always_inline]] inline void common(const Lanes& lanes) {
  using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, Word>;
  const auto real = [](Word bits) { return std::bit_cast<Real>(static_cast<Bits>(bits)); };
  const auto bits = [](Real value) { return std::bit_cast<Bits>(value); };
  switch (lanes.instruction.op) {
    case Op::add:
      return lanes.each([=](Word a, Word b, Word) { return bits(real(a) + real(b)); });
    case Op::sub:
      return lanes.each([=](Word a, Word b, Word) { return bits(real(a) - real(b)); });
    case Op::mul:
      return lanes.each([=](Word a, Word b, Word) { return bits(real(a) * real(b)); });
    case Op::abs:
      return lanes.each([=](Word a, Word, Word) { return bits(std::abs(real(a))); });
    case Op::neg:
      return lanes.each([=](Word a, Word, Word) { return bits(-real(a)); });
    case Op::min:
      return lanes.each([=](Word a, Word b, Word) { return bits(least(real(a), real(b))); });
    case Op::max:
      return lanes.each([=](Word a, Word b, Word) { return bits(-least(-real(a), -real(b))); });
    case Op::div:
      return lanes.each([=](Word a, Word b, Word) { return bits(real(a) / real(b)); });
    default:
      return lanes.each([=](Word a, Word b, Word c) { return bits(std::fma(real(a), real(b), real(c))); });
  }
}

#ifdef __x86_64__
[[gnu::flatten, gnu::target("avx2,fma")]] void common_with_fma(const Lanes& lanes) {
  lanes.instruction.type == Type::f32 ? common<float>(lanes) : common<double>(lanes);
}
#endif

void compute_common(const Lanes& lanes) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return common_with_fma(lanes);
#endif
  lanes.instruction.type == Type::f32 ? common<float>(lanes) : common<double>(lanes);
}

double least_normal(Type type) {
  return type == Type::f64 ? 0x1p-1022 : type == Type::f16 || type == Type::f16x2 ? 0x1p-14 : 0x1p-126;
}

double flushed(double value, const Instruction& instruction, Type type) {
  return instruction.flushes && std::abs(value) < least_normal(type) ? std::copysign(0.0, value) : value;
}

double source(const Instruction& instruction, Word bits) {
  return flushed(to_real(bits, instruction.source_type), instruction, instruction.source_type);
}

Word result(const Instruction& instruction, double value) {
  if (instruction.saturates) value = value > 0 ? std::min(value, 1.0) : 0;
  if (instruction.relu && value < 0) value = 0;
  return from_real(flushed(value, instruction, instruction.type), instruction.type);
}

double apply(const Instruction& instruction, double a, double b, double c) {
  if (instruction.keeps_nan && std::isunordered(a, b)) return NAN;
  switch (instruction.op) {
    case Op::add:
      return a + b;
    case Op::sub:
      return a - b;
    case Op::mul:
      return a * b;
    case Op::mad:
      return std::fma(a, b, c);
    case Op::div:
      return a / b;
    case Op::abs:
      return std::abs(a);
    case Op::neg:
      return -a;
    case Op::min:
      return least(a, b);
    case Op::max:
      return -least(-a, -b);
    case Op::copysign:
      return std::copysign(b, a);
    case Op::rcp:
      return 1 / a;
    case Op::sqrt:
      return std::sqrt(a);
    case Op::rsqrt:
      return 1 / std::sqrt(a);
    case Op::sin:
      return std::sin(a);
    case Op::cos:
      return std::cos(a);
    case Op::lg2:
      return std::log2(a);
    case Op::ex2:
      return std::exp2(a);
    default:
      return std::tanh(a);
  }
}

Word to_integer(double value, Type type) {
  if (std::isnan(value)) return bits_of(type) == 64 ? Word{1} << 63 : 0;
  const double end = std::ldexp(1, bits_of(type) - (is_signed(type) ? 1 : 0));
  if (value >= end) return is_signed(type) ? mask_of(type) >> 1 : mask_of(type);
  if (value >= 0) return static_cast<Word>(value);
  return is_signed(type) ? static_cast<std::int64_t>(std::max(value, -end)) : 0;
}

Word convert(const Instruction& instruction, Word bits) {
  if (!is_float(instruction.source_type)) {
    // Straight to f32, since a double may have rounded already.
    const Word whole = extend(bits, instruction.source_type);
    const auto rounded = [&](auto value) -> double {
      return instruction.type == Type::f32 ? static_cast<float>(value) : static_cast<double>(value);
    };
    return result(instruction, is_signed(instruction.source_type) ? rounded(static_cast<std::int64_t>(whole))
                                                                  : rounded(whole));
  }
  const double value =
      instruction.to_integer ? std::nearbyint(source(instruction, bits)) : source(instruction, bits);
  return is_float(instruction.type) ? result(instruction, value) : to_integer(value, instruction.type);
}

bool is_of_class(double value, Mode mode, Type type) {
  const bool is_subnormal = value != 0 && std::abs(value) < least_normal(type);
  switch (mode) {
    case Mode::finite:
      return std::isfinite(value);
    case Mode::infinite:
      return std::isinf(value);
    case Mode::number:
      return !std::isnan(value);
    case Mode::notanumber:
      return std::isnan(value);
    case Mode::normal:
      return std::isfinite(value) && !is_subnormal;
    default:
      return is_subnormal;
  }
}

Word compare(const Instruction& instruction, Word left, Word right) {
  const double a = source(instruction, left);
  const double b = source(instruction, right);
  return a < b ? less : a == b ? equal : a > b ? greater : unordered;
}

/// setp gives a predicate for each half, and set a truth value in each half.
void compare_pairs(const Lanes& lanes) {
  const Instruction& instruction = lanes.instruction;
  const Word truth = is_float(instruction.type) ? from_real(1, instruction.type) : 0xffff;
  for_each_lane(lanes.mask, [&](int lane) {
    const auto holds = [&](int shift) -> Word {
      return (compare(instruction, lanes.in[0][lane] >> shift, lanes.in[1][lane] >> shift) &
              instruction.outcomes) != 0;
    };
    lanes.out[0][lane] = instruction.op == Op::setp ? holds(0) : truth * (holds(0) | holds(16) << 16);
    lanes.out[1][lane] = holds(16);
  });
}

Word compute_lane(const Instruction& instruction, Word a, Word b, Word c) {
  const bool pair = is_pair(instruction.type);
  if (instruction.op == Op::cvt)
    return pair ? convert(instruction, a) << 16 | convert(instruction, b) : convert(instruction, a);
  if (instruction.op == Op::testp)
    return is_of_class(source(instruction, a), instruction.mode, instruction.type);
  const auto part = [&](int shift) {
    return result(instruction, apply(instruction, source(instruction, a >> shift),
                                     source(instruction, b >> shift), source(instruction, c >> shift)));
  };
  return pair ? part(16) << 16 | part(0) : part(0);
}

/// Not inlined, so that no arithmetic moves past a change of the rounding mode.
[[gnu::noinline]] void compute_rounded(const Lanes& lanes) {
  const Instruction& instruction = lanes.instruction;
  const bool is_plain = instruction.type >= Type::f32 && !instruction.flushes && !instruction.saturates &&
                        !instruction.keeps_nan;
  if (is_plain && instruction.op >= Op::add && instruction.op <= Op::max) return compute_common(lanes);
  for_each_lane(lanes.mask, [&](int lane) {
    lanes.out[0][lane] = compute_lane(instruction, lanes.in[0][lane], lanes.in[1][lane], lanes.in[2][lane]);
  });
}

}  // namespace

bool compute_real(const Lanes& lanes) {
  const Instruction& instruction = lanes.instruction;
  const Op op = instruction.op;
  if (op == Op::rem || (op > Op::max && op < Op::copysign)) return false;
  if (op == Op::setp || op == Op::set) {
    if (is_pair(instruction.source_type)) {
      compare_pairs(lanes);
      return instruction.mode == Mode::none;
    }
    lanes.each([&](Word a, Word b, Word) { return compare(instruction, a, b); });
    conclude_comparison(lanes);
  } else if (instruction.rounding == Rounding::nearest) {
    compute_rounded(lanes);
  } else {
    constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(modes[static_cast<int>(instruction.rounding)]);
    compute_rounded(lanes);
    std::fesetround(FE_TONEAREST);
  }
  return true;
}

}  // namespace warpfit::ptx
