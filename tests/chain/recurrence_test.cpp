#include <gmock/gmock.h>
#include <omp.h>

#include <cmath>
#include <future>
#include <limits>
#include <random>

#include "chain/reference.hpp"
#include "spmv/support.hpp"
#include "warpfit/chain.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// Weights from -1 up, in thirds where T has fractions, so that sums round. Those that must not be read are
/// bad.
template <class T>
std::vector<T> random_weights(std::size_t items, std::uint32_t values) {
  std::mt19937 random(items);
  std::vector<T> w((items + 1) * (items + 1), std::is_integral_v<T> ? std::numeric_limits<T>::max()
                                                                    : std::numeric_limits<T>::quiet_NaN());
  for (std::size_t i = 0; i < items; ++i) {
    for (std::size_t j = i + 1; j <= items; ++j)
      w[i * (items + 1) + j] = static_cast<T>(random() % values) / 3 - 1;
  }
  return w;
}

template <class T>
void expect_textbook(std::size_t items, const std::vector<T>& w, const ChainOptions& options) {
  SCOPED_TRACE(std::to_string(items) + " items, " + options.candidate);
  const reference::Recurrence<T> serial{items, w};
  const std::vector<T> expected = serial.costs();
  std::vector<T> c(w.size());
  std::vector<Split> order(items - 1);
  EXPECT_EQ(RecurrencePlan<T>(items, options).solve(w, order, c), expected[items]);
  EXPECT_TRUE(c == expected);
  ASSERT_EQ(serial.cost(order), expected[items]);
  for (const auto [i, at, j] : order) {
    const auto sum = [&, i = i, j = j](std::size_t k) {
      return c[i * (items + 1) + k] + c[k * (items + 1) + j];
    };
    for (std::size_t k = i + 1; k < at; ++k) ASSERT_GT(sum(k), sum(at));
  }
}

/// Calls `f` with a zero of each type.
template <class F>
void with_each_type(const F& f) {
  f(float{});
  f(double{});
  f(std::int32_t{});
  f(std::int64_t{});
}

class Recurrence : public test::OnEachTarget {
 protected:
  static ChainOptions options(const std::string& candidate = "") { return {backend(), candidate}; }

  /// Each width of register, or each kind of barrier.
  static std::vector<std::string> candidates() {
    const RecurrencePlan<float> plan(500, options());
    std::vector<std::string> names;
    for (const PricedCandidate& each : plan.explain().candidates) {
      const std::string name = each.name.substr(0, each.name.find(' ', each.name.find('=')));
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return names;
  }
};

INSTANTIATE_TEST_SUITE_P(On, Recurrence,
                         testing::Values(test::Target{Backend::cpu, "wavefront"},
                                         test::Target{Backend::cuda, "wavefront"}),
                         testing::PrintToStringParamName());

TEST_P(Recurrence, EveryCellIsTheTextbooksAroundEachEdgeOfATile) {
  with_each_type([]<class T>(T) {
    for (const std::string& candidate : candidates()) {
      for (const std::size_t items : {1, 2, 3, 62, 63, 64, 65, 127, 128, 200}) {
        for (const std::uint32_t values : {7, 30'000}) {
          expect_textbook(items, random_weights<T>(items, values), options(candidate));
        }
      }
    }
  });
}

TEST_P(Recurrence, BrieflyEachCandidateFillsThreeDiagonalsOfTiles) {
  for (const std::string& candidate : candidates())
    expect_textbook(130, random_weights<float>(130, 100), options(candidate));
  expect_textbook(130, random_weights<std::int64_t>(130, 100), options());
}

TEST_P(Recurrence, SharedWorkGivesTheSameCellsAndOrder) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(3);
  const std::string shared = backend() == Backend::cpu ? "wavefront bits=128 threads=3" : "";
  with_each_type([&]<class T>(T) { expect_textbook(330, random_weights<T>(330, 10), options(shared)); });
  omp_set_num_threads(before);
}

TEST_P(Recurrence, EveryCandidateGivesALargeTableTheSameBits) {
  const std::size_t items = backend() == Backend::cuda ? 1100 : 400;
  with_each_type([&]<class T>(T) {
    for (const T shift : {0, 1}) {  // The second leaves no weight negative.
      std::vector<T> w = random_weights<T>(items, 3000);
      for (T& weight : w) weight = weight < 3000 ? weight + shift : 0;
      const auto solve = [&](const ChainOptions& chosen) {
        std::pair found{w, std::vector<Split>(items - 1)};
        RecurrencePlan<T>(items, chosen).solve(w, found.second, found.first);
        return found;
      };
      const auto on_cpu = solve({.backend = Backend::cpu});
      for (const std::string& candidate : candidates())
        EXPECT_TRUE(solve(options(candidate)) == on_cpu) << candidate;
    }
  });
}

TEST_P(Recurrence, TreesOfEveryShapeAreTraced) {
  constexpr int items = 290;
  for (const int shape : {0, 1, 2}) {  // Leaning right by ties, leaning left, and balanced.
    std::vector<float> w;
    for (int i = 0; i <= items; ++i) {
      for (int j = 0; j <= items; ++j) w.push_back(shape == 0 ? 1 : shape == 1 ? i : j - i);
    }
    expect_textbook(items, w, options());
  }
}

TEST_P(Recurrence, OverflowIsAnErrorInEitherDirection) {
  with_each_type([]<class T>(T) {
    constexpr T most = std::numeric_limits<T>::max();
    const RecurrencePlan<T> plan(150, options());
    for (const T weight : {most, most / 100, -most / 100, most / 400, std::numeric_limits<T>::lowest()}) {
      EXPECT_THAT([&] { plan.solve(std::vector(151 * 151, weight)); },
                  ThrowsMessage<LimitError>(HasSubstr("overflows")));
    }
    EXPECT_EQ(plan.solve(std::vector<T>(151 * 151, 1)), 299);
    EXPECT_EQ(RecurrencePlan<T>(1, options()).solve(std::vector(4, most / 2)), most / 2);
  });
}

TEST_P(Recurrence, MergesPilesInPlaceInEitherMemory) {
  // Piles of 4, 1, 1 and 4: the merges cost 2, 6 and 10.
  const std::vector<std::int32_t> before{0, 4, 5, 6, 10};
  std::vector<std::int32_t> w(25);
  for (int i = 0; i < 5; ++i) {
    for (int j = i + 2; j < 5; ++j) w[i * 5 + j] = before[j] - before[i];
  }
  w[3 * 5 + 0] = 77;
  for (const Backend solver : {Backend::cpu, backend()}) {
    for (const Backend arrays : {Backend::cpu, backend()}) {
      const test::Resident table(w, arrays);
      const test::Resident order(std::vector<Split>(3), arrays);
      EXPECT_EQ(RecurrencePlan<std::int32_t>(4, {solver}).solve(table.span(), order.span(), table.span()),
                18);
      EXPECT_EQ(parenthesize(order.get()), "(A1 ((A2 A3) A4))");
      EXPECT_EQ(table.get()[0 * 5 + 3], 8);
      EXPECT_EQ(table.get()[3 * 5 + 0], 77);
    }
  }
}

TEST_P(Recurrence, AnInfiniteWeightForbidsItsInterval) {
  std::vector<float> w = random_weights<float>(140, 100);
  for (std::size_t place = 0; place < w.size(); place += 3) {
    if (place % 141 > place / 141 + 1) w[place] = INFINITY;
  }
  expect_textbook(140, w, options());
  w[1] = INFINITY;
  expect_textbook(140, w, options());
}

TEST_P(Recurrence, ThreadsMayShareAPlan) {
  const RecurrencePlan<std::int32_t> plan(300, options());
  const auto cost_with = [&](std::int32_t weight) { return plan.solve(std::vector(301 * 301, weight)); };
  for (int round = 0; round < 3; ++round) {
    auto other = std::async(std::launch::async, cost_with, 2);
    EXPECT_EQ(cost_with(3), 3 * 599);
    EXPECT_EQ(other.get(), 2 * 599);
  }
}

TEST_P(Recurrence, BadInputIsRefusedWithItsCause) {
  const RecurrencePlan<double> plan(99, options());
  std::vector<double> w(100 * 100, 1e308);
  w[1 * 100 + 2] = NAN;
  EXPECT_THAT([&] { plan.solve(w); }, ThrowsMessage<InputError>(HasSubstr("w(1, 2) is NaN")));
  w[90] = -INFINITY;
  EXPECT_THAT([&] { plan.solve(w); }, ThrowsMessage<InputError>(HasSubstr("w(0, 90) is -infinity")));
  w.pop_back();
  EXPECT_THAT([&] { plan.solve(w); }, ThrowsMessage<InputError>(HasSubstr("w must have length 10000")));
  EXPECT_THROW(RecurrencePlan<double>(0, options()), InputError);
  EXPECT_THROW(RecurrencePlan<double>(100'000'000, options()), LimitError);
  EXPECT_THROW(RecurrencePlan<double>(INT32_MAX, options()), LimitError);
}

TEST(Recurrences, SmallOnesStayOnTheCpuAndLargeOnesTakeAnyGpu) {
  EXPECT_EQ(RecurrencePlan<float>(10).backend(), Backend::cpu);
  EXPECT_EQ(RecurrencePlan<float>(4000).backend(), has_gpu() ? Backend::cuda : Backend::cpu);
  if (has_gpu()) return;
  EXPECT_THROW(RecurrencePlan<double>(2, {.backend = Backend::cuda}), DeviceError);
}

}  // namespace
}  // namespace warpfit
