// Costs and orders as text.
#include <algorithm>

#include "warpfit/chain.hpp"
#include "warpfit/error.hpp"

namespace warpfit {

std::string to_string(ChainCost cost) {
  std::string digits;
  for (; cost > UINT64_MAX; cost /= 10) digits += static_cast<char>('0' + cost % 10);
  std::ranges::reverse(digits);
  return std::to_string(static_cast<std::uint64_t>(cost)) + digits;
}

std::string parenthesize(Span<const Split> order) {
  if (order.memory != Memory::host) throw InputError("order must be in host memory");
  const std::size_t items = order.size + 1;
  std::vector<std::uint32_t> opened(items);
  std::vector<std::uint32_t> closed(items);
  for (std::size_t step = 0; step < order.size; ++step) {
    const auto [first, at, last] = order.data[step];
    if (first >= at || at >= last || last > items) {
      throw InputError("order[" + std::to_string(step) + "] is no split of " + std::to_string(items) +
                       " items");
    }
    ++opened[first];
    ++closed[last - 1];
  }
  std::string text;
  for (std::size_t item = 0; item < items; ++item) {
    if (item > 0) text += ' ';
    text.append(opened[item], '(').append("A").append(std::to_string(item + 1)).append(closed[item], ')');
  }
  return text;
}

}  // namespace warpfit
