#pragma once

#include <cstdint>

#include "warpfit/chain.hpp"

namespace warpfit::chain {

/// Writes the order of `items` items in which [i, j) splits at `split_of(i, j)`.
template <class SplitOf>
constexpr void trace_order(std::uint32_t items, Split* order, const SplitOf& split_of) {
  if (items < 2) return;
  // The place of a step follows from its parent's, which is later: the order itself is the list of work.
  order[items - 2] = {0, 0, items};
  for (std::uint32_t step = items - 1; step-- > 0;) {
    const std::uint32_t first = order[step].first;
    const std::uint32_t last = order[step].last;
    const std::uint32_t at = split_of(first, last);
    order[step].at = at;
    if (last - at > 1) order[step - 1] = {at, 0, last};
    if (at - first > 1) order[step - (last - at)] = {first, 0, at};
  }
}

}  // namespace warpfit::chain
