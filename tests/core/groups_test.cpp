#include "core/groups.hpp"

#include <gtest/gtest.h>
#include <omp.h>

#include <algorithm>
#include <memory>
#include <random>
#include <tuple>
#include <vector>

namespace warpfit::on_cpu {
namespace {

template <class Payload>
using Triples = std::vector<std::tuple<std::uint32_t, std::uint32_t, Payload>>;

/// Group sizes range from none to thousands, with many repeats among the low numbers.
struct Skewed {
  Skewed(std::uint32_t bound, std::size_t count) : groups(bound), key(count), member(count), weight(count) {
    std::mt19937 random(count);
    const auto low = [&] { return random() % (1 + random() % (1 + random() % bound)); };
    std::ranges::generate(key, low);
    std::ranges::generate(member, low);
    std::ranges::generate(weight, [&] { return random() % 1000; });
  }

  [[nodiscard]] KeyedPairs pairs(bool both_ways) const {
    return {std::ssize(key), key.data(), member.data(), both_ways};
  }

  std::uint32_t groups;
  std::vector<std::uint32_t> key, member;
  std::vector<double> weight;
};

template <class Payload>
struct Held {
  Held(std::int64_t count, std::size_t room)
      : offsets(count + 1),
        members(room),
        payloads(room),
        groups{count, offsets.data(), members.data(), payloads.data()} {}

  [[nodiscard]] Triples<Payload> triples() const {
    Triples<Payload> all;
    for (std::uint32_t group = 0; group < groups.count; ++group) {
      for (auto i = offsets[group]; i < offsets[group + 1]; ++i)
        all.emplace_back(group, members[i], payloads[i]);
    }
    return all;
  }

  std::vector<std::int64_t> offsets;
  std::vector<std::uint32_t> members;
  std::vector<Payload> payloads;
  Groups<Payload> groups;
};

class Grouping : public testing::TestWithParam<std::tuple<int, int>> {
 protected:
  Grouping() { omp_set_num_threads(std::get<0>(GetParam())); }
  ~Grouping() override { omp_set_num_threads(threads_before_); }

  const Skewed input{1U + std::get<1>(GetParam()) / 16, static_cast<std::size_t>(std::get<1>(GetParam()))};

 private:
  int threads_before_ = omp_get_max_threads();
};

TEST_P(Grouping, SortingKeepsEqualPairsInTheirOrder) {
  Triples<std::uint32_t> expected;
  for (std::size_t i = 0; i < input.key.size(); ++i) expected.emplace_back(input.key[i], input.member[i], i);
  std::ranges::sort(expected);
  const Held<std::uint32_t> held(input.groups, input.key.size());
  held.groups.fill(input.pairs(false));
  held.groups.sort(input.groups);
  EXPECT_TRUE(held.triples() == expected);
}

TEST_P(Grouping, SetsKeepTheLightestOfEachAllowedPair) {
  const auto is_barred = std::make_unique<bool[]>(input.groups);
  is_barred[input.groups / 3] = true;
  Triples<double> expected;
  for (std::size_t i = 0; i < input.key.size(); ++i) {
    for (const auto& [key, member] :
         {std::pair(input.key[i], input.member[i]), std::pair(input.member[i], input.key[i])}) {
      if (key != member && !is_barred[member]) expected.emplace_back(key, member, input.weight[i]);
    }
  }
  std::ranges::sort(expected);
  const auto ends = [](const auto& triple) { return std::pair(get<0>(triple), get<1>(triple)); };
  expected.erase(std::ranges::unique(expected, {}, ends).begin(), expected.end());
  const Held<double> held(input.groups, 2 * input.key.size());
  held.groups.fill(input.pairs(true), input.weight.data());
  EXPECT_EQ(held.groups.make_sets(false, is_barred.get()), std::ssize(expected));
  EXPECT_TRUE(held.triples() == expected);
}

INSTANTIATE_TEST_SUITE_P(ThreadsAndPairs, Grouping,
                         testing::Combine(testing::Values(1, 3), testing::Values(0, 1, 5000, 300'000)));

}  // namespace
}  // namespace warpfit::on_cpu
