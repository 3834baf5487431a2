// What every product kernel does at its two ends: decoding a value, gathering from x, and writing y.
#pragma once

#include <cstdint>

#include "core/number.hpp"
#include "spmv/layout.hpp"
#include "spmv/values.hpp"

namespace warpfit::WARPFIT_SIDE {

/// One number for each vector of a call.
template <class T, int Width>
struct Bundle {
  T of[Width];

  WARPFIT_KERNEL void add(const Bundle& other) {
    for (int v = 0; v < Width; ++v) of[v] = of[v] + other.of[v];
  }

  template <class Value>
  WARPFIT_KERNEL void add_product(Value value, const Bundle& x) {
    for (int v = 0; v < Width; ++v) of[v] = of[v] + value * x.of[v];
  }
};

/// The types of one instance of a kernel. `S` is what is stored for each entry.
template <class T, Coding C, class S, int Width>
struct Types {
  using Number = T;
  using Stored = S;
  using Sum = Bundle<T, Width>;
  static constexpr Coding coding = C;
  static constexpr int width = Width;
  static constexpr bool stores_values = C != Coding::constant;

  static constexpr bool stores_zeros = C >= Coding::halved;  ///< Zero bits decode as zero.

  /// One real vector has a kernel for contiguous x alone, which saves instructions on every entry.
  static constexpr bool strided = Width > 1 || is_complex_number<T>;
};

/// A `Call` in the types of its kernel.
template <class K>
struct Operands {
  using T = typename K::Number;
  using Sum = typename K::Sum;

  // What the usual product reads comes first: a GPU fetches arguments by the line, when it first needs one.
  const T* x;
  T* y;
  T alpha;
  std::uint32_t y_stride;
  bool overwrites;  ///< Alpha is at hand and beta is zero.
  bool updatable;
  bool conjugate;
  T constant;
  const T* dictionary;
  void* scratch;
  const T* alpha_address;
  const T* beta_address;
  T beta;
  std::int64_t x_vector_stride;
  std::int64_t y_vector_stride;
  std::uint32_t x_stride;
  int vectors;
  bool whole_x;  ///< Bundles lie whole and aligned in it.
  bool whole_y;

  Operands(const spmv::Call& call, const ValueView& values)
      : x(static_cast<const T*>(call.x)),
        y(static_cast<T*>(call.y)),
        alpha(number_from<T>(call.alpha.value)),
        y_stride(call.y_strides.element),
        overwrites(call.alpha.address == nullptr && call.beta.address == nullptr && call.beta.value == 0.0),
        updatable(values.updatable),
        conjugate(call.conjugate),
        constant(number_from<T>(values.constant)),
        dictionary(static_cast<const T*>(values.dictionary)),
        scratch(call.scratch),
        alpha_address(static_cast<const T*>(call.alpha.address)),
        beta_address(static_cast<const T*>(call.beta.address)),
        beta(number_from<T>(call.beta.value)),
        x_vector_stride(call.x_strides.vector),
        y_vector_stride(call.y_strides.vector),
        x_stride(call.x_strides.element),
        vectors(call.vectors),
        whole_x(has_whole_bundles(call.x, call.x_strides)),
        whole_y(has_whole_bundles(call.y, call.y_strides)) {}

  /// The operands of a later bundle of the call's vectors. It may have none.
  [[nodiscard]] WARPFIT_KERNEL Operands bundle(int index) const {
    Operands later = *this;
    later.x += index * K::width * x_vector_stride;
    later.y += index * K::width * y_vector_stride;
    later.vectors -= index * K::width;
    return later;
  }

  WARPFIT_KERNEL auto decode(
      [[maybe_unused]] std::conditional_t<K::coding == Coding::dictionary, std::uint32_t, typename K::Stored>
          stored) const {
    if constexpr (K::coding == Coding::constant) {
      return constant;
    } else if constexpr (K::coding == Coding::dictionary) {
      return dictionary[stored];
    } else if constexpr (is_complex_number<typename K::Stored>) {
      return T{stored.re, conjugate ? -stored.im : stored.im};
    } else {
      return static_cast<std::conditional_t<is_complex_number<T>, typename K::Stored, T>>(stored);
    }
  }

  [[nodiscard]] WARPFIT_KERNEL const T* x_from(std::uint32_t column) const { return moved(x, column); }

  WARPFIT_KERNEL Sum gather(std::uint32_t column) const { return gather(x, column); }

  /// Counts from a place in x. A bundle's spare places repeat its last vector.
  template <class Distance>
  WARPFIT_KERNEL Sum gather(const T* base, Distance distance) const {
    const T* first = moved(base, distance);
    if constexpr (moves_bundles) {
      if (whole_x) return reinterpret_cast<const Whole*>(first)->bundle;
    }
    Sum gathered;
    gathered.of[0] = *first;
    for (int v = 1; v < K::width; ++v)
      gathered.of[v] = first[(v < vectors ? v : vectors - 1) * x_vector_stride];
    return gathered;
  }

  WARPFIT_KERNEL Sum gather_if(bool live, std::uint32_t column) const {
    return live ? gather(column) : Sum{};
  }

  WARPFIT_KERNEL void store(std::uint32_t row, const Sum& sum) const {
    T* first = y + std::uint64_t{row} * y_stride;
    if (K::width == 1 && overwrites) {
      *first = alpha * sum.of[0];
      return;
    }
    if constexpr (moves_bundles) {
      if (whole_y && overwrites) {
        Whole scaled;
        for (int v = 0; v < K::width; ++v) scaled.bundle.of[v] = alpha * sum.of[v];
        *reinterpret_cast<Whole*>(first) = scaled;
        return;
      }
    }
    const T a = alpha_address != nullptr ? *alpha_address : alpha;
    const T b = beta_address != nullptr ? *beta_address : beta;
    for (int v = 0; v < K::width; ++v) {
      if (v > 0 && v >= vectors) break;
      T& result = first[v * y_vector_stride];
      result = b == T{} ? a * sum.of[v] : a * sum.of[v] + b * result;
    }
  }

 private:
  /// A GPU moves 16 aligned bytes as cheaply as one number.
  static constexpr bool moves_bundles = K::width > 1 && side_memory == Memory::device;

  struct alignas(16) Whole {
    Sum bundle;
  };

  [[nodiscard]] bool has_whole_bundles(const void* data, spmv::Strides strides) const {
    return moves_bundles && strides.vector == 1 && vectors % K::width == 0 &&
           (reinterpret_cast<std::uintptr_t>(data) | strides.element * sizeof(T)) % alignof(Whole) == 0;
  }

  template <class Distance>
  WARPFIT_KERNEL const T* moved(const T* base, Distance distance) const {
    return K::strided ? base + std::int64_t{distance} * x_stride : base + distance;
  }
};

template <class T, int Width, bool Coded, class F>
auto with_coding([[maybe_unused]] Coding coding, const F& f) {
  if constexpr (Coded && is_complex_number<T>) {
    if (coding == Coding::halved) return f(Types<T, Coding::halved, decltype(T::re), Width>{});
  } else if constexpr (Coded) {
    if (coding == Coding::constant) return f(Types<T, Coding::constant, std::uint8_t, Width>{});
    if (coding == Coding::dictionary) return f(Types<T, Coding::dictionary, std::uint8_t, Width>{});
  }
  if constexpr (Coded && std::is_same_v<T, double>) {
    if (coding == Coding::halved) return f(Types<T, Coding::halved, float, Width>{});
  }
  return f(Types<T, Coding::plain, T, Width>{});
}

/// Sets the layout's `multiply` from `make(Types)`, which returns the function for those types.
/// A kernel that is not `Coded` takes plain values only.
template <bool Coded = true, class Make>
void set_multiply(spmv::Layout& layout, const ValueView& values, const Make& make) {
  with_number_type(values.type, [&]<class T>(T) {
    layout.multiply = with_coding<T, 1, Coded>(values.coding, make);
    if constexpr (!is_complex_number<T>) {
      layout.most_vectors = spmv::bundle_width;
      layout.multiply = [one = layout.multiply, several = with_coding<T, spmv::bundle_width, Coded>(
                                                    values.coding, make)](const spmv::Call& call) {
        (call.vectors == 1 && call.x_strides.element == 1 ? one : several)(call);
      };
    }
  });
}

/// The size of the widest `Sum` that a kernel for this type may have.
constexpr std::size_t widest_sum_bytes(ElementType type) {
  return static_cast<std::size_t>(bytes_of(type)) * (is_complex(type) ? 1 : spmv::bundle_width);
}

}  // namespace warpfit::WARPFIT_SIDE
