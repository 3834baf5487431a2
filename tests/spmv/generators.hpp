// Seeded matrices that between them reach every kind of slice, every width of row and every coding of values.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <random>

#include "core/gpu.hpp"
#include "spmv/support.hpp"

namespace warpfit::test {

enum class Pattern : std::uint8_t {
  banded,
  gapped_bands,
  few_bands,
  near,
  scattered,
  skewed,
  dense_rows,
  count
};
enum class Values : std::uint8_t { equal, by_diagonal, few, few_nearby, exact_in_f32, random, count };

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }

  template <class T>
  T number() {
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(std::uniform_real_distribution<double>(-1, 1)(random_));
    } else {
      return {number<typename T::value_type>(), number<typename T::value_type>()};
    }
  }

  template <class T>
  std::vector<T> vector(std::int64_t size) {
    std::vector<T> numbers(size);
    std::ranges::generate(numbers, [&] { return number<T>(); });
    return numbers;
  }

  template <class T>
  Triplets<T> matrix(Pattern pattern, Values values, std::int64_t rows, std::int64_t columns) {
    Triplets<T> a{rows, columns};
    divisor_ = below(2) == 0 ? 4 : 3;
    for (std::int64_t i = 0; i < rows; ++i) {
      for (const std::int64_t j : columns_of(pattern, i, columns)) {
        if (j >= 0 && j < columns) a.add(i, j, value<T>(values, i, j - i));
      }
    }
    return a;
  }

 private:
  template <class T>
  T value(Values values, std::int64_t row, std::int64_t diagonal) {
    if (values == Values::equal) return T(-2.5F);
    if (values == Values::by_diagonal) return T(static_cast<float>(diagonal % 1000)) / T(7);
    if (values == Values::few) return T(static_cast<float>(below(200))) / T(3);
    if (values == Values::few_nearby) {
      const std::int64_t whole = row + below(20);
      return T(static_cast<float>(whole)) / T(divisor_);
    }
    return values == Values::exact_in_f32 ? T(number<float>()) : number<T>();
  }

  std::vector<std::int64_t> columns_of(Pattern pattern, std::int64_t row, std::int64_t columns) {
    std::vector<std::int64_t> found;
    const auto draw = [&](std::int64_t count, std::int64_t from, std::int64_t span) {
      while (std::ssize(found) < count) found.push_back(from + below(span));
    };
    if (pattern == Pattern::banded || pattern == Pattern::gapped_bands) {
      for (int band = -20; band <= 20; ++band) {
        if (pattern == Pattern::banded || below(3) > 0)
          found.push_back(row + std::int64_t{band} * std::abs(band));
      }
    } else if (pattern == Pattern::few_bands) {
      for (int band = 0; band <= columns % 27; ++band) {
        if (below(10) > 0) found.push_back(row + std::int64_t{band} * (band - 1) + band - 30);
      }
    } else if (pattern == Pattern::near) {
      draw(below(12), row - 60, 120);
    } else if (pattern == Pattern::scattered) {
      draw(below(3) * below(20), 0, columns);
    } else if (pattern == Pattern::skewed) {
      draw(below(40) == 0 ? below(1 << below(15)) : below(4), 0, columns);
    } else if (row % 97 == 5) {
      for (std::int64_t j = below(columns); j < columns && found.size() < 20000; ++j) found.push_back(j);
    }
    return found;
  }

  std::mt19937_64 random_;
  float divisor_ = 1;  ///< Quarters are exact as floats, and thirds are not.
};

/// Vector `v` of a block of `count`.
inline std::vector<double> vector_of(const std::vector<double>& block, std::int64_t count, Order order,
                                     std::int64_t v) {
  std::vector<double> one(block.size() / count);
  for (std::size_t i = 0; i < one.size(); ++i)
    one[i] = block[order == Order::row_major ? i * count + v : v * one.size() + i];
  return one;
}

/// Its rows and columns both follow a power law, and it is just large enough for this GPU's `hot` layout.
inline Triplets<double> power_law(Generator& generator) {
  const gpu::Attributes& card = gpu::attributes();
  const unsigned hot = (card.shared_bytes_per_block - (65 << 10)) / sizeof(double);
  const std::int64_t size = std::bit_ceil(15 * hot);
  const auto index = [&] { return generator.below(size >> generator.below(8)) * 7919 % size; };
  Triplets<double> a{size, size};
  for (unsigned k = 0; k < 4 * hot * card.multiprocessors; ++k)
    a.add(k < 6000 ? 5 : index(), index(), generator.number<double>());
  return a;
}

/// A few short rows round one that is long enough to be cut into parts by every algorithm.
template <class T>
Triplets<T> with_long_row(Generator& generator, std::int64_t length = 40'000) {
  Triplets<T> a = generator.matrix<T>(Pattern::near, Values::random, 100, length);
  for (std::int64_t j = 0; j < length; ++j) a.add(50, j, generator.number<T>());
  return a;
}

}  // namespace warpfit::test
