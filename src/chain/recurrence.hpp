// c(i, j) = w(i, j) + min over k of c(i, k) + c(k, j), as a wavefront of tiles: what both back ends share.
//
// Tile (I, J) needs only the tiles to its left and below it, so those on one diagonal are independent. The
// splits that fall in the tiles strictly between I and J are (min,+) products of finished tiles, and are
// nearly all the work. The others depend on the tile's own cells. Each sum is one addition and min is exact,
// so the order in which splits are tried changes no bit.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>

#include "chain/common.hpp"

namespace warpfit::chain {

/// Arrays in the solver's memory. `order` and `c` may be null.
template <class T>
struct RecurrenceCall {
  const T* w;
  Split* order;
  T* c;
  std::byte* scratch;
  Stream stream;
};

template <class T>
struct RecurrenceSolver {
  Backend backend;
  const char* layout;
  std::size_t scratch_bytes;
  std::function<T(const RecurrenceCall<T>&)> solve;  ///< Returns when all is written.
};

template <class T>
void offer_on_cpu(std::int64_t items, Offers<RecurrenceSolver<T>>& offers);

template <class T>
void offer_on_gpu(std::int64_t items, Offers<RecurrenceSolver<T>>& offers);

/// The least of no splits.
template <class T>
inline constexpr T nothing_yet =
    std::numeric_limits<T>::has_infinity ? std::numeric_limits<T>::infinity() : std::numeric_limits<T>::max();

/// Neither NaN nor -infinity.
template <class T>
constexpr bool is_weight(T weight) {
  return weight >= std::numeric_limits<T>::lowest();
}

/// Costs stay within half the range, so that no sum of two overflows. False if this one does not.
template <class T>
constexpr bool add_weight(T& cell, T least) {
  constexpr T most = std::numeric_limits<T>::max() / 2;
  const T weight = cell;
  if constexpr (std::is_integral_v<T>) {
    cell = static_cast<T>(static_cast<std::make_unsigned_t<T>>(weight) + least);
    return ((cell ^ weight) & (cell ^ least)) >= 0 && -most <= cell && cell <= most;
  } else {
    cell += least;
    return weight == nothing_yet<T> || least == nothing_yet<T> || (-most <= cell && cell <= most);
  }
}

[[noreturn]] void refuse_weight(std::int64_t place, std::int64_t points, bool is_nan);
[[noreturn]] void refuse_overflow(ElementType type);

}  // namespace warpfit::chain
