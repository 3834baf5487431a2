#include "warpfit/chain.hpp"

#include <gmock/gmock.h>
#include <omp.h>

#include <numeric>
#include <random>

#include "chain/reference.hpp"
#include "primitives/registers.hpp"
#include "spmv/support.hpp"
#include "warpfit/error.hpp"

namespace warpfit {
namespace {

using Numbers = std::vector<std::uint64_t>;
using testing::HasSubstr;
using testing::PrintToString;
using testing::ThrowsMessage;

Numbers random_chain(std::mt19937_64& random, std::size_t most_matrices, std::uint64_t least,
                     std::uint64_t greatest) {
  Numbers d(2 + random() % most_matrices);
  for (auto& dimension : d) dimension = least + random() % (greatest - least + 1);
  return d;
}

struct Batch {
  void add(const Numbers& d) {
    dimensions.insert(dimensions.end(), d.begin(), d.end());
    offsets.push_back(dimensions.size());
  }

  [[nodiscard]] std::pair<std::vector<ChainCost>, std::vector<Split>> solve(
      const std::string& candidate) const {
    const test::Resident resident(dimensions, arrays);
    const ChainPlan plan(resident.span(), offsets, {backend, candidate});
    const test::Resident costs(std::vector<ChainCost>(plan.chains(), 1), arrays);
    const test::Resident orders(std::vector<Split>(plan.splits()), arrays);
    plan.solve(costs.span(), orders.span());
    return {costs.get(), orders.get()};
  }

  void expect_optimal(const std::string& candidate) const {
    const auto [costs, orders] = solve(candidate);
    for (std::size_t c = 0; c < costs.size(); ++c) {
      const auto d = std::span(dimensions).subspan(offsets[c], offsets[c + 1] - offsets[c]);
      const auto order = std::span(orders).subspan(offsets[c] - 2 * c, d.size() - 2);
      ASSERT_EQ(costs[c], reference::least_cost(d)) << candidate << ' ' << PrintToString(d);
      ASSERT_EQ(reference::cost_of(d, order), costs[c]) << candidate << ' ' << PrintToString(d);
    }
  }

  Numbers dimensions;
  Numbers offsets{0};
  Backend backend = Backend::cpu;
  Backend arrays = Backend::cpu;  ///< In whose memory they lie.
};

/// Ties, zeros, and each side of every change in the width of numbers.
Batch mixed_batch(std::size_t chains_of_each, std::size_t most_matrices) {
  constexpr std::pair<std::uint64_t, std::uint64_t> ranges[] = {
      {0, 9},         {1, 2},           {1, 5},           {3, 9},
      {10, 30},       {1, 1000},        {1, 100'000},     {1, 1'000'000},
      {1, 5'000'000}, {1, 1ULL << 32U}, {1, 1ULL << 39U}, {UINT32_MAX - 2, UINT32_MAX}};
  std::mt19937_64 random(1);
  Batch batch;
  for (std::size_t i = 0; i < chains_of_each; ++i) {
    for (const auto& [least, greatest] : ranges)
      batch.add(random_chain(random, most_matrices, least, greatest));
  }
  return batch;
}

TEST(Chain, KnownChainsHaveTheirKnownCosts) {
  const ChainOrder best = order_chain(std::vector{40, 2, 50, 3, 60});
  EXPECT_EQ(best.cost, 5460);
  EXPECT_EQ(parenthesize(best.order), "(A1 ((A2 A3) A4))");
  EXPECT_EQ(order_chain(std::vector{2000, 2000, 2000}).cost, 8'000'000'000);
  EXPECT_EQ(to_string(order_chain(std::vector(3, 3'000'000)).cost), "27000000000000000000");
}

TEST(Chain, OneMatrixCostsNothing) {
  const ChainOrder best = order_chain(Numbers{UINT64_MAX, UINT64_MAX});
  EXPECT_EQ(to_string(best.cost), "0");
  EXPECT_EQ(parenthesize(best.order), "A1");
}

TEST(Chain, EveryShortChainOfSmallDimensionsIsOptimal) {
  constexpr std::uint64_t values[] = {0, 1, 2, 3, 7};
  Batch batch;
  for (std::size_t size = 2, count = 25; size <= 7; ++size, count *= 5) {
    for (std::size_t code = 0; code < count; ++code) {
      Numbers d(size);
      for (std::size_t i = 0, rest = code; i < size; ++i, rest /= 5) d[i] = values[rest % 5];
      batch.add(d);
    }
  }
  batch.expect_optimal("hu-shing");
  batch.expect_optimal("cubic");
}

TEST(Chain, HuAndShingsMethodIsOptimal) {
  mixed_batch(1000, 30).expect_optimal("hu-shing");
  mixed_batch(10, 200).expect_optimal("hu-shing");
}

TEST(Chain, TheCubicMethodIsOptimalAtEachWidthOfRegister) {
  const Batch batch = mixed_batch(60, 70);
  for (const int bytes : on_cpu::register_widths()) {
    batch.expect_optimal("cubic bits=" + std::to_string(8 * bytes) + " longest=64");
  }
}

TEST(Chain, ShapesThatGrowLargeHeapsAreOptimal) {
  std::mt19937_64 random(2);
  Batch batch;
  for (int round = 0; round < 200; ++round) {
    Numbers d = random_chain(random, 100, 1000, 1000 + 10 * round);
    std::ranges::sort(d);
    if (round % 2 == 0) std::reverse(d.begin() + d.size() / 2, d.end());
    for (std::size_t i = 1; i < d.size() && round % 3 > 0; i += 2) d[i] += random() % 3000;
    batch.add(d);
  }
  batch.expect_optimal("hu-shing");
}

TEST(Chain, DimensionsOfVeryDifferentSizesAreOptimal) {
  std::mt19937_64 random(3);
  Batch batch;
  for (int round = 0; round < 3000; ++round) {
    Numbers d = random_chain(random, 20, 0, 1ULL << (1 + round % 40));
    for (auto& dimension : d) dimension = 1 + (dimension >> random() % 40);
    batch.add(d);
  }
  batch.add({1, UINT64_MAX, 1, 1ULL << 63U, 2});
  batch.expect_optimal("");
}

TEST(Chain, AMillionSortedMatricesMultiplyFromTheSmallEnd) {
  Numbers d(1'000'001);
  std::iota(d.begin(), d.end(), 1);
  ChainCost from_the_left = 0;  // With a dimension of 1 at one end, no product could be cheaper.
  for (std::size_t i = 2; i < d.size(); ++i) from_the_left += ChainCost{d[i - 1]} * d[i];
  for (int turn = 0; turn < 2; ++turn, std::ranges::reverse(d)) {
    const ChainOrder best = order_chain(d);
    EXPECT_EQ(best.cost, from_the_left);
    EXPECT_EQ(reference::cost_of(d, best.order), best.cost);
    EXPECT_EQ(std::ranges::count(parenthesize(best.order), '('), 999'999);
  }
}

TEST(Chain, OrdersDoNotDependOnTheThreads) {
  const int before = omp_get_max_threads();
  for (const std::size_t chains : {1, 10, 300}) {
    const Batch batch = mixed_batch(chains, 40);
    omp_set_num_threads(1);
    const auto alone = batch.solve("");
    for (const int threads : {2, 7}) {
      omp_set_num_threads(threads);
      EXPECT_TRUE(batch.solve("") == alone) << chains << " chains, " << threads << " threads";
    }
  }
  omp_set_num_threads(before);
}

TEST(Chain, ThePlannerGivesShortChainsToTheCubicMethodAndLongOnesToHuAndShing) {
  Batch batch;
  for (int i = 0; i < 1000; ++i) batch.add({4, 2, 5, 3, 6, 7});
  EXPECT_THAT(ChainPlan(batch.dimensions, batch.offsets, {}).explain().chosen().name, HasSubstr("cubic"));
  EXPECT_EQ(ChainPlan(batch.dimensions).explain().chosen().name, "hu-shing threads=1");
}

TEST(Chain, CostsNeedNoOrdersAndABatchMayBeEmpty) {
  for (const char* candidate : {"cubic", "hu-shing"}) {
    ChainCost cost = 0;
    ChainPlan(std::vector{40, 2, 50, 3, 60}, {.candidate = candidate}).solve({&cost, 1});
    EXPECT_EQ(cost, 5460);
  }
  EXPECT_TRUE(Batch().solve("").first.empty());
}

TEST(Chain, BadInputIsRefusedWithItsCause) {
  const auto refuses = [](const auto& call, const char* cause) {
    EXPECT_THAT(call, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  const Numbers d{4, 2, 5, 3};
  std::vector<ChainCost> costs(1);
  std::vector<Split> order(3);
  refuses([] { order_chain(std::vector{4, -2, 5}); }, "dimensions[1] is negative: -2");
  refuses([] { order_chain(std::vector{4}); }, "at least two dimensions");
  refuses([] { order_chain(Numbers{}); }, "at least two dimensions");
  refuses([] { order_chain(std::vector{4.0, 2.0}); }, "must be integers");
  refuses([&] { return ChainPlan(d, Numbers{0, 3, 4}, {}); }, "chain 1: a chain needs");
  refuses([&] { return ChainPlan(d, Numbers{0, 5, 4}, {}); }, "offsets must rise");
  refuses([&] { ChainPlan(d).solve({}); }, "costs must have length 1");
  refuses([&] { ChainPlan(d).solve(costs, order); }, "orders must have length 2");
  refuses([&] { parenthesize(order); }, "order[0] is no split");
  EXPECT_THROW(order_chain(on_device(d.data(), d.size())), Error);
  if (has_gpu()) return;
  EXPECT_THROW(order_chain(d, {.backend = Backend::cuda}), DeviceError);
}

TEST(Chain, ACostIsExactUpToTheLimitAndRefusedPastIt) {
  EXPECT_EQ(to_string(order_chain(Numbers(3, 1ULL << 41U)).cost), "10633823966279326983230456482242756608");
  EXPECT_THAT([] { order_chain(Numbers(3, 1ULL << 42U)); }, ThrowsMessage<LimitError>(HasSubstr("2^126")));
  EXPECT_EQ(order_chain(Numbers{UINT64_MAX, UINT64_MAX, 0, UINT64_MAX}).cost, 0);
}

class Batches : public test::OnEachTarget {};

INSTANTIATE_TEST_SUITE_P(On, Batches, testing::Values(test::Target{Backend::cuda, "cubic"}),
                         testing::PrintToStringParamName());

TEST_P(Batches, AreOptimalWithArraysInEitherMemory) {
  for (const std::size_t most_matrices : {9, 80}) {  // The second has chains that the CPU must take.
    Batch batch = mixed_batch(20, most_matrices);
    if (most_matrices > 9) batch.add({1, UINT64_MAX, 1, 1ULL << 63U, 2});
    for (const Backend solver : {Backend::cpu, backend()}) {
      for (const Backend arrays : {Backend::cpu, backend()}) {
        batch.backend = solver;
        batch.arrays = arrays;
        batch.expect_optimal("");
      }
    }
  }
}

TEST_P(Batches, BrieflyAreOptimalInEachWidthOfNumbers) {
  Batch batch = mixed_batch(2, 40);
  batch.backend = backend();
  batch.expect_optimal("cubic warps");
}

TEST_P(Batches, BreakTiesAsTheCpusCubicMethodDoes) {
  std::mt19937_64 random(4);
  Batch batch;
  for (int chain = 0; chain < 300; ++chain) batch.add(random_chain(random, 64, 1, 3));
  batch.add(Numbers(65, 2));
  const auto on_cpu = batch.solve("cubic bits=128 longest=64");
  batch.backend = backend();
  EXPECT_TRUE(batch.solve("cubic warps") == on_cpu);
}

TEST_P(Batches, GoToTheGpuOnlyIfTheyAreManyAndShort) {
  Batch batch;
  for (int chain = 0; chain < 20'000; ++chain) batch.add(Numbers(33, 5));
  const test::Resident dimensions(batch.dimensions, backend());
  const ChainPlan plan(dimensions.span(), batch.offsets, {});
  std::vector<ChainCost> costs(plan.chains());
  plan.solve(costs);
  EXPECT_EQ(std::ranges::count(costs, 31 * 125), 20'000);
  EXPECT_EQ(plan.backend(), backend());
  EXPECT_EQ(ChainPlan(batch.dimensions, {backend()}).backend(), Backend::cpu);
  EXPECT_EQ(ChainPlan(Numbers{4, 2, 5}).backend(), Backend::cpu);
  EXPECT_EQ(ChainPlan(Numbers{4, 2, 5}, {backend()}).backend(), backend());
}

}  // namespace
}  // namespace warpfit
