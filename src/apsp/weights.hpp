// Arrays of weights or distances of any type, and what one pass over them tells. For host and device code.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "apsp/method.hpp"

namespace warpfit::apsp {

/// Whole numbers of a smaller size are all doubles.
inline constexpr double exact_in_double = 0x1p53;

/// The value, or else 0. Where entries are absent at random, this is far cheaper than a branch.
constexpr double masked(bool keep, double value) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & -static_cast<std::uint64_t>(keep));
}

/// And smaller than `exact_in_double`.
constexpr bool is_whole(double weight) {
  const double small = masked(std::max(weight, -weight) < exact_in_double, weight);
  return weight == static_cast<double>(static_cast<std::int64_t>(small));
}

inline double infinity_of(ElementType type) {
  return with_distance_type(type, []<class T>(T) { return static_cast<double>(infinity<T>); });
}

/// The columns of a row that one thread takes.
struct Part {
  std::int64_t first;
  std::int64_t end;
  std::int64_t step;
};

/// An array of any real type, read as doubles. That turns -0 into 0.
struct Numbers {
  const void* data = nullptr;
  ElementType type = ElementType::f64;
  bool largest_is_infinite = true;  ///< Of an integer type.

  template <class T, class F>
  constexpr void scan_as(std::int64_t first, Part part, F& f) const {
    const T* row = static_cast<const T*>(data) + first;
    const bool marked = std::is_integral_v<T> && largest_is_infinite;
    for (std::int64_t column = part.first; column < part.end; column += part.step) {
      const T value = row[column];
      f(column, static_cast<double>(value) + masked(marked && value == unreachable<T>, infinity<double>));
    }
  }

  constexpr double operator[](std::int64_t i) const {
    double value = 0;
    scan(i, {0, 1, 1}, [&](std::int64_t, double found) { value = found; });
    return value;
  }

  /// Calls `f(column, number)` along a part of the row that starts at `first`.
  template <class F>
  constexpr void scan(std::int64_t first, Part part, F f) const {
    if (type == ElementType::f64) return scan_as<double>(first, part, f);
    if (type == ElementType::f32) return scan_as<float>(first, part, f);
    if (type == ElementType::i32) return scan_as<std::int32_t>(first, part, f);
    if (type == ElementType::i64) return scan_as<std::int64_t>(first, part, f);
    if (type == ElementType::u32) return scan_as<std::uint32_t>(first, part, f);
    scan_as<std::uint64_t>(first, part, f);
  }
};

struct WeightRule {
  bool whole = false;  ///< Needed for an answer in integers, and for integers to pass through doubles.

  [[nodiscard]] constexpr bool allows(double weight) const {
    return weight == infinity<double> || (whole ? is_whole(weight) : weight > -infinity<double>);
  }
};

/// For a weight that a `WeightRule` does not allow.
[[noreturn]] void refuse_weight(std::int64_t from, std::int64_t to, double weight);

/// Of a set of weights. Infinity is not counted.
struct Survey {
  enum Trait : std::uint8_t { fractional = 1, not_unit = 2, negative = 4, no_number = 8 };

  std::int64_t arcs = 0;
  double total = 0;
  double heaviest = 0;
  std::int64_t traits = 0;  ///< Those that any weight has. So wide, it leaves no padding to copy.

  constexpr void join(const Survey& other) {
    arcs += other.arcs;
    total += other.total;
    heaviest = std::max(heaviest, other.heaviest);
    traits |= other.traits;
  }

  constexpr void add(double entry) {
    const bool is_arc = entry != infinity<double>;
    const double weight = masked(is_arc, entry);
    const int found = !is_whole(weight) * fractional | (entry != 1) * is_arc * not_unit |
                      (weight < 0) * negative | !(weight > -infinity<double>)*no_number;
    join({is_arc, weight, weight, found});
  }

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }

  void describe(Features& features) const {
    features.arcs = arcs;
    features.unit = !has(not_unit);
    features.max_weight = heaviest;
    features.mean_weight = total / static_cast<double>(std::max<std::int64_t>(arcs, 1));
  }
};

}  // namespace warpfit::apsp
