#include "core/groups.hpp"

#include <omp.h>

#include <exception>
#include <span>
#include <utility>
#include <vector>

#include "core/side.hpp"
#include "core/storage.hpp"

namespace warpfit::on_cpu {
namespace {

constexpr int stretch_pairs = 2048;

/// Some pairs that follow each other, one way round.
struct Stretch {
  const std::uint32_t* key;
  const std::uint32_t* member;
  std::int64_t first;
  int count;
  std::uint32_t least = 0;
  std::uint32_t most = 0;
};

/// Both ways of a sorted triangle give sorted groups, if the way with the lesser members comes first.
bool members_are_less(const KeyedPairs& pairs) {
  int votes = 0;
  for (std::int64_t i = 0; i < pairs.count; i += divide_up(pairs.count, 64))
    votes += (pairs.member[i] < pairs.key[i] ? 1 : 0) - (pairs.member[i] > pairs.key[i] ? 1 : 0);
  return votes >= 0;
}

std::vector<Stretch> stretches_of(KeyedPairs pairs, int threads) {
  if (pairs.both_ways && !members_are_less(pairs)) std::swap(pairs.key, pairs.member);
  std::vector<Stretch> stretches;
  for (int way = 0; way < (pairs.both_ways ? 2 : 1); ++way, std::swap(pairs.key, pairs.member)) {
    for (std::int64_t first = 0; first < pairs.count; first += stretch_pairs) {
      const auto count = static_cast<int>(std::min<std::int64_t>(stretch_pairs, pairs.count - first));
      stretches.push_back({pairs.key + first, pairs.member + first, first, count});
    }
  }
  if (threads == 1) return stretches;
#pragma omp parallel for num_threads(threads)
  for (Stretch& stretch : stretches) {
    std::uint32_t least = UINT32_MAX;
    std::uint32_t most = 0;
    for (const std::uint32_t key : std::span(stretch.key, stretch.count)) {
      least = std::min(least, key);
      most = std::max(most, key);
    }
    stretch.least = least;
    stretch.most = most;
  }
  return stretches;
}

/// Calls `f(stretch, count, place)` with the places in each stretch of the keys from `low` up to `high`. A
/// thread that owns those keys needs no atomics, and finds their pairs in order.
template <class F>
void each_within(std::span<const Stretch> stretches, std::uint32_t low, std::uint32_t high, F f) {
  std::array<std::uint16_t, stretch_pairs + 1> places;
  for (const Stretch stretch : stretches) {
    if (stretch.most < low || stretch.least >= high) continue;
    if (stretch.least >= low && stretch.most < high) {
      f(stretch, stretch.count, [](int i) { return i; });
      continue;
    }
    int count = 0;
#pragma GCC unroll 4
    for (int i = 0; i < stretch.count; ++i) {
      places[count] = i;
      count += stretch.key[i] - low < high - low ? 1 : 0;
    }
    f(stretch, count, [&](int i) { return places[i]; });
  }
}

/// `next` holds where each group's next member goes.
template <class Payload>
void scatter(std::span<const Stretch> stretches, std::uint32_t low, std::uint32_t high, const Payload* given,
             std::int64_t* next, const Groups<Payload> to) {
  constexpr int ahead = 12;
  each_within(stretches, low, high, [=](const Stretch& stretch, int count, auto place) {
    for (int k = 0; k < count; ++k) {
      if (k + 2 * ahead < count) {
        __builtin_prefetch(next + stretch.key[place(k + 2 * ahead)]);
        const std::int64_t coming = next[stretch.key[place(k + ahead)]];
        __builtin_prefetch(to.members + coming);
        if (to.payloads != nullptr) __builtin_prefetch(to.payloads + coming);
      }
      const int i = place(k);
      const std::int64_t at = next[stretch.key[i]]++;
      to.members[at] = stretch.member[i];
      if (to.payloads != nullptr)
        to.payloads[at] =
            given != nullptr ? given[stretch.first + i] : static_cast<Payload>(stretch.first + i);
    }
  });
}

/// Sorts one group after another.
template <class Payload>
class Sorter {
 public:
  explicit Sorter(std::int64_t bound) : bits_(std::max(1, bits_for(bound))) {}

  void sort(std::uint32_t* members, Payload* payloads, std::int64_t count) {
    if (std::ssize(order_) < count) order_.resize(count);
    if (count <= most_ranked) {
      rank(members, static_cast<int>(count));
    } else {
      std::iota(order_.begin(), order_.begin() + count, 0);
      sort_pairs(nullptr, members, order_.data(), count, bits_);
    }
    if (payloads == nullptr) return;
    old_.assign(payloads, payloads + count);
    for (std::int64_t i = 0; i < count; ++i) payloads[i] = old_[order_[i]];
  }

 private:
  static constexpr int most_ranked =
      256;  ///< Comparing all with all has no branch, and beats a radix sort so far.

  void rank(std::uint32_t* members, int count) {
    using Four = std::int32_t __attribute__((vector_size(16)));
    constexpr std::uint32_t sign = 1U << 31;  // SSE2 compares signed numbers only.
    std::array<std::int32_t, most_ranked + 8> keys;
    std::array<std::uint8_t, most_ranked> taken;
    for (int i = 0; i < count; ++i) {
      keys[i] = static_cast<std::int32_t>(members[i] ^ sign);
      taken[i] = 0;
    }
    std::fill_n(keys.begin() + count, 8, INT32_MAX);
    for (int i = 0; i < count; ++i) {
      Four less{};
      for (int j = 0; j < count; j += 8) {
        Four others[2];
        std::memcpy(others, &keys[j], sizeof others);
        less -= (others[0] < keys[i]) + (others[1] < keys[i]);
      }
      const int first = (less[0] + less[1]) + (less[2] + less[3]);
      const int place = first + taken[first]++;
      members[place] = static_cast<std::uint32_t>(keys[i]) ^ sign;
      order_[place] = i;
    }
  }

  int bits_;
  Storage<std::uint32_t> order_;
  Storage<Payload> old_;
};

/// Sorts the groups, and tells whether `is_notable(group, member, previous member)` for any. The first of a
/// group has no member before it, and gets UINT32_MAX.
template <class Payload, class Notable>
bool sort_and_look(const Groups<Payload> groups, std::int64_t bound, Notable is_notable) {
  std::exception_ptr failure;
  bool found = false;
#pragma omp parallel reduction(| : found) num_threads(threads_for(2 * groups.offsets[groups.count]))
  {
    Sorter<Payload> sorter(bound);
#pragma omp for schedule(dynamic, 512)
    for (std::int64_t group = 0; group < groups.count; ++group) {
      const std::int64_t first = groups.offsets[group];
      const std::span members(groups.members + first, groups.members + groups.offsets[group + 1]);
      const auto look = [&] {
        bool falls = false;
        std::uint32_t previous = UINT32_MAX;
        for (const std::uint32_t member : members) {
          falls |= member + 1 < previous + 1;
          found |= is_notable(group, member, std::exchange(previous, member));
        }
        return falls;
      };
      if (!look()) continue;
      try {
        sorter.sort(members.data(), groups.payloads != nullptr ? groups.payloads + first : nullptr,
                    std::ssize(members));
        if (!found) look();
      } catch (...) {
#pragma omp critical
        failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
  return found;
}

}  // namespace

template <class Payload>
void Groups<Payload>::fill(const KeyedPairs& pairs, const Payload* given) const {
  if (pairs.offsets != nullptr && !pairs.both_ways && (given != nullptr || payloads == nullptr)) {
    copy(nullptr, offsets, pairs.offsets, (count + 1) * sizeof *offsets);
    copy(nullptr, members, pairs.member, pairs.count * sizeof *members);
    if (payloads != nullptr) copy(nullptr, payloads, given, pairs.count * sizeof *payloads);
    return;
  }
  const int threads = threads_for(2 * pairs.count);
  const std::vector<Stretch> stretches = stretches_of(pairs, threads);
  on_cpu::fill(nullptr, offsets, 0, (count + 1) * sizeof *offsets);
  std::int64_t* next = offsets + 1;  // Each ends as the start of the following group.
#pragma omp parallel for num_threads(threads)
  for (int share = 0; share < threads; ++share) {
    each_within(stretches, count * share / threads, count * (share + 1) / threads,
                [=](const Stretch& stretch, int size, auto place) {
                  for (int k = 0; k < size; ++k) ++next[stretch.key[place(k)]];
                });
  }
  exclusive_sum(nullptr, next, count);
  const std::int64_t total = (pairs.both_ways ? 2 : 1) * pairs.count;
  std::vector<std::uint32_t> cuts(threads + 1, count);
  for (int share = 0; share < threads; ++share)
    cuts[share] = std::lower_bound(next, next + count, total * share / threads) - next;
#pragma omp parallel for num_threads(threads)
  for (int share = 0; share < threads; ++share)
    scatter(stretches, cuts[share], cuts[share + 1], given, next, *this);
}

template <class Payload>
void Groups<Payload>::sort(std::int64_t bound) const {
  sort_and_look(*this, bound, [](std::int64_t, std::uint32_t, std::uint32_t) { return false; });
}

template <class Payload>
std::int64_t Groups<Payload>::make_sets(bool keeps_own, const bool* is_barred) const {
  const auto is_dropped = [=](std::int64_t group, std::uint32_t member, std::uint32_t previous) {
    return (member == previous) | (!keeps_own & (member == group)) |
           (is_barred != nullptr && is_barred[member]);
  };
  if (!sort_and_look(*this, count, is_dropped)) return offsets[count];
  std::int64_t kept = 0;
  for (std::int64_t group = 0, i = 0; group < count; offsets[++group] = kept) {
    std::uint32_t previous = UINT32_MAX;
    Payload least{};
    for (const std::int64_t end = offsets[group + 1]; i < end; ++i) {
      const std::uint32_t member = members[i];
      if (is_dropped(group, member, UINT32_MAX)) continue;
      const bool repeats = std::exchange(previous, member) == member;
      kept += repeats ? 0 : 1;
      members[kept - 1] = member;
      if (payloads != nullptr)
        payloads[kept - 1] = least = repeats ? std::min(least, payloads[i]) : payloads[i];
    }
  }
  return kept;
}

template struct Groups<std::uint32_t>;
template struct Groups<float>;
template struct Groups<double>;

}  // namespace warpfit::on_cpu
