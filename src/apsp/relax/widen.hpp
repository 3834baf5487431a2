#pragma once

#include <algorithm>
#include <type_traits>

#include "apsp/method.hpp"
#include "primitives/registers.hpp"

namespace warpfit::on_cpu {

/// Writes `scale` times each value as the answer holds it, where those from `unseen` up are unreachable. It
/// is spelt out on registers, because a compiler will not convert a value that a lane may not need.
template <int bytes, class T, class Answer>
[[gnu::always_inline]] inline void widen(const T* from, std::int64_t count, T unseen, Answer scale,
                                         Answer* to) {
  using Signed = std::conditional_t<sizeof(Answer) == 4, std::int32_t, std::int64_t>;
  using Wide = Register<Answer, bytes>::Pack;
  using Mask = Register<Signed, bytes>::Pack;
  constexpr int lanes = Register<Answer, bytes>::lanes;
  using Narrow = Register<T, lanes * sizeof(T)>::Pack;
  std::int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const Narrow values = *reinterpret_cast<const Narrow*>(from + i);
    const Wide scaled = __builtin_convertvector(values < unseen ? values : 0, Wide) * scale;
    *reinterpret_cast<Wide*>(to + i) =
        __builtin_convertvector(values < unseen, Mask) ? scaled : unreachable<Answer>;
  }
  for (; i < count; ++i)
    to[i] = from[i] < unseen ? static_cast<Answer>(from[i]) * scale : unreachable<Answer>;
}

/// A strip writes too many rows in turn for the hardware to foresee.
template <class Answer>
[[gnu::always_inline]] inline void prefetch_row(const Answer* row, std::int64_t count) {
  for (std::int64_t i = 0; i < count; i += 64 / sizeof(Answer)) __builtin_prefetch(row + i, 1);
}

}  // namespace warpfit::on_cpu
