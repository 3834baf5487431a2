#pragma once

#include <cstdint>

#include "warpfit/chain.hpp"

namespace warpfit::chain {

/// Gives a step its split, and the steps of its two parts their ends. Those come earlier, at places that
/// follow from this one's: the order itself is the list of work.
constexpr void record_split(Split* order, std::uint32_t step, Split split) {
  order[step] = split;
  if (split.last - split.at > 1) order[step - 1] = {split.at, 0, split.last};
  if (split.at - split.first > 1) order[step - (split.last - split.at)] = {split.first, 0, split.at};
}

/// Writes the order of `items` items in which [i, j) splits at `split_of(i, j)`.
template <class SplitOf>
constexpr void trace_order(std::uint32_t items, Split* order, const SplitOf& split_of) {
  if (items < 2) return;
  order[items - 2] = {0, 0, items};
  for (std::uint32_t step = items - 1; step-- > 0;) {
    const Split ends = order[step];
    record_split(order, step, {ends.first, split_of(ends.first, ends.last), ends.last});
  }
}

}  // namespace warpfit::chain
