#include "kernel/ptx/reals.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>

namespace warpfit::ptx {
namespace {

struct Format {
  int fraction_bits;
  int bias;

  [[nodiscard]] std::uint64_t infinity() const { return std::uint64_t{2U * bias + 1} << fraction_bits; }
};

Format format_of(Type type) {
  return type == Type::f16 || type == Type::f16x2 ? Format{10, 15} : Format{7, 127};
}

}  // namespace

double half_to_real(std::uint64_t bits, Type type) {
  const Format format = format_of(type);
  const std::uint64_t magnitude = bits & 0x7fff;
  const int exponent = std::max(1, static_cast<int>(magnitude >> format.fraction_bits));
  const auto digits = static_cast<int>(magnitude) - ((exponent - 1) << format.fraction_bits);
  double value = std::ldexp(digits, exponent - format.bias - format.fraction_bits);
  if (magnitude >= format.infinity()) value = magnitude == format.infinity() ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -value : value;
}

std::uint64_t half_from_real(double value, Type type) {
  if (std::isnan(value)) return 0x7fff;
  const Format format = format_of(type);
  const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return sign | format.infinity();
  const int exponent = std::max(std::ilogb(value), 1 - format.bias);
  const double digits = std::abs(std::nearbyint(std::ldexp(value, format.fraction_bits - exponent)));
  // A carry out of the digits raises the exponent.
  const std::uint64_t magnitude =
      (static_cast<std::uint64_t>(exponent + format.bias - 1) << format.fraction_bits) +
      static_cast<std::uint64_t>(digits);
  const int rounding = std::fegetround();
  const bool rounds_outward = rounding == FE_TONEAREST || rounding == (sign != 0 ? FE_DOWNWARD : FE_UPWARD);
  return sign | std::min(magnitude, format.infinity() - (rounds_outward ? 0 : 1));
}

}  // namespace warpfit::ptx
