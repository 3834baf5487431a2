#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernel/ptx/interpreter.hpp"

namespace warpfit::ptx {

/// The different addresses of a request, ascending.
struct Request {
  static constexpr int banks = 32;

  explicit Request(const Step& step) {
    for_each_lane(step.mask, [&](int lane) { addresses[count++] = step.addresses[lane]; });
    if (!std::is_sorted(begin(), end())) std::sort(begin(), end());
    count = std::unique(begin(), end()) - begin();
  }

  std::uint64_t* begin() { return addresses.data(); }
  std::uint64_t* end() { return addresses.data() + count; }

  /// The most words that fall in one of 32 banks. Wide accesses start in every second or fourth bank.
  int passes() {
    std::array<std::uint8_t, banks> words{};
    std::uint64_t last = UINT64_MAX;
    int most = 0;
    for (const std::uint64_t address : *this) {
      if (address / 4 != last) most = std::max<int>(most, ++words[address / 4 % banks]);
      last = address / 4;
    }
    return most;
  }

  std::array<std::uint64_t, most_lanes> addresses;
  std::int64_t count = 0;
};

}  // namespace warpfit::ptx
