// What a search knows of a vertex, in one word: its distance so far, and whether it waits to be expanded.
//
// Distances that are not negative order as their bits do, and leave the sign bit spare. A key is those bits,
// shifted up, with the lowest bit set while the vertex waits. An offer always has that bit set. So one
// unsigned minimum takes it only if it is strictly shorter, and the old key tells whether to queue the
// vertex.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "apsp/method.hpp"

namespace warpfit::apsp {

template <class T>
using Key = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;

template <class T>
constexpr Key<T> waiting_key(T distance) {
  return std::bit_cast<Key<T>>(distance) << 1 | 1;
}

template <class T>
constexpr T distance_of(Key<T> key) {
  return std::bit_cast<T>(key >> 1);
}

/// Whether an offer has made a vertex wait that did not.
template <class K>
constexpr bool starts_waiting(K old, K offer) {
  return (offer < old) & ((old & 1) == 0);
}

/// The key of a vertex that has had no offer. It stands just past the limit, which then needs no test.
template <class T>
Key<T> unseen_key(double limit) {
  if (!(limit < static_cast<double>(infinity<T>))) return waiting_key(infinity<T>) - 1;
  auto within = static_cast<T>(limit > 0 ? limit : 0);
  if constexpr (std::is_floating_point_v<T>) {
    if (within > limit) within = std::nextafter(within, T{0});
  }
  return waiting_key(within) + 1;
}

template <class T>
constexpr T distance_or_infinity(Key<T> key, Key<T> unseen) {
  return key < unseen ? distance_of<T>(key) : infinity<T>;
}

}  // namespace warpfit::apsp
