#include "model/trials.hpp"

#include <map>
#include <numeric>
#include <thread>

#include "calibration/support.hpp"
#include "model/choices.hpp"
#include "model/store.hpp"

namespace warpfit::test {
namespace {

using testing::ElementsAre;

/// An operation whose predictions and times are given.
struct Scripted {
  void add(const std::string& name, double low_us, double high_us, double us, double setup_us = 0) {
    offered.push_back({name, {low_us, high_us, "latency"}, setup_us});
    times[name] = us;
  }

  const Explanation& measure() {
    timed.clear();
    const auto plan = [&](const std::string& candidate) -> Explanation& {
      held = {.device = device, .features = {{"rows", rows}}};
      rank(offered, {wishes.runs, candidate}, held);
      if (held.chosen().name == too_large) throw LimitError("out of memory");
      held.layout = "of " + held.chosen().name;
      return held;
    };
    const auto time = [&](const Patience&) { return times.at(timed.emplace_back(held.chosen().name)); };
    plan_by_trials({"job", wishes, plan, time});
    EXPECT_EQ(held.layout, "of " + held.chosen().name);
    EXPECT_EQ(held.candidates.size(), offered.size());
    return held;
  }

  std::vector<PricedCandidate> offered;
  std::map<std::string, double> times;
  Wishes wishes;
  std::string device = "card";
  double rows = 1024;
  std::string too_large;
  Explanation held;
  std::vector<std::string> timed;
};

class Measuring : public WithStore {
 protected:
  Measuring() {
    job_.add("a 1", 10, 12, 12);
    job_.add("a 2", 11, 13, 8);
    job_.add("b", 12, 14, 9);
    job_.add("c", 12.5, 20, 1);
  }

  [[nodiscard]] fs::path only_file() const { return *fs::directory_iterator(home_ / "choices"); }

  Scripted job_;
};

TEST_F(Measuring, TimesOnlyThoseThatOverlapTheBestAndTakesTheFastest) {
  const Explanation& made = job_.measure();
  EXPECT_THAT(job_.timed, ElementsAre("a 1", "b", "a 2"));
  std::vector<double> measured(made.candidates.size());
  std::ranges::transform(made.candidates, measured.begin(), &PricedCandidate::measured_us);
  EXPECT_THAT(measured, ElementsAre(8, 12, 9, 0));
  EXPECT_EQ(made.reason,
            "It was the fastest of 3 that were timed. The model's choice, 'a 1', took 50% more.");
}

TEST_F(Measuring, KeepsToTheWordsThatWereAskedFor) {
  job_.wishes.candidate = "a";
  job_.measure();
  EXPECT_THAT(job_.timed, ElementsAre("a 1", "a 2"));
  job_.wishes.candidate = "b";
  EXPECT_THAT(job_.measure().reason, HasSubstr("nothing was timed"));
  EXPECT_THAT(job_.timed, ElementsAre());
  job_.wishes.candidate = "d";
  EXPECT_THROW(job_.measure(), InputError);
}

TEST_F(Measuring, CountsSetUpForAStatedNumberOfRuns) {
  job_.offered[1].setup_us = 2;
  job_.wishes.runs = 2;
  job_.times["b"] = 8.5;
  EXPECT_EQ(job_.measure().chosen().name, "b");
}

TEST_F(Measuring, TimesAtMostEightAndEachAlgorithmFirst) {
  for (int i = 3; i < 30; ++i) job_.add("a " + std::to_string(i), 11, 13.1, 20);
  EXPECT_THAT(job_.measure().reason, HasSubstr("22 more went untimed"));
  EXPECT_EQ(job_.timed.size(), 8);
  EXPECT_EQ(job_.timed[1], "b");
}

TEST_F(Measuring, StartsNoRunsThatWouldTakeTooLong) {
  for (PricedCandidate& each : job_.offered) each.prediction = {3e6, 4e6, "latency"};
  EXPECT_THAT(job_.measure().reason, HasSubstr("5 s"));
  EXPECT_THAT(job_.timed, ElementsAre());
  EXPECT_FALSE(fs::exists(home_));
}

TEST_F(Measuring, PassesOverARivalThatDoesNotFit) {
  job_.too_large = "a 2";
  EXPECT_EQ(job_.measure().chosen().name, "b");
  job_.wishes.candidate = "a";
  EXPECT_EQ(job_.measure().chosen().name, "a 1");
}

TEST_F(Measuring, RemembersForThatDeviceAndShape) {
  job_.measure();
  job_.rows = 1030;
  EXPECT_EQ(job_.measure().chosen().measured_us, 8);
  EXPECT_THAT(job_.held.reason, HasSubstr("remembered"));
  EXPECT_THAT(job_.timed, ElementsAre());
  job_.rows = 1300;
  job_.measure();
  EXPECT_EQ(job_.timed.size(), 3);
  job_.device = "another";
  job_.measure();
  EXPECT_EQ(job_.timed.size(), 3);
}

TEST_F(Measuring, TimesAgainIfTheMemoryNoLongerApplies) {
  job_.measure();
  job_.offered.erase(job_.offered.begin() + 1);
  EXPECT_EQ(job_.measure().chosen().name, "b");
  for (const char* text : {"", "warpfit choice 1\n", "warpfit choice 2\n"}) {
    put(only_file(), text);
    job_.measure();
    EXPECT_THAT(job_.timed, ElementsAre("a 1", "b"));
  }
  job_.too_large = "b";
  EXPECT_EQ(job_.measure().chosen().name, "a 1");
}

TEST_F(Measuring, SaysIfItCannotRemember) {
  put(home_ / "choices", "");
  EXPECT_THAT(job_.measure().reason, HasSubstr("not remembered: cannot write in"));
  EXPECT_EQ(job_.held.chosen().name, "a 2");
}

TEST_F(Measuring, ReadersSeeOneWritersWholeChoice) {
  const auto write_and_read = [](const std::string& name) {
    for (int turn = 0; turn < 20; ++turn) {
      EXPECT_EQ(remember("shape", Choice(50, {name, 1})), "");
      EXPECT_EQ(recall("shape").size(), 50);
    }
  };
  std::vector<std::jthread> writers;
  for (const char* name : {"a", "a longer name", "b"}) writers.emplace_back(write_and_read, name);
  writers.clear();
  EXPECT_EQ(std::distance(fs::directory_iterator(home_ / "choices"), {}), 1);
}

TEST_F(Measuring, TheStoreDoesNotGrowWithoutEnd) {
  for (int i = 0; i < 2000; ++i) {
    const fs::path old = home_ / "choices" / (std::to_string(i) + ".choice");
    put(old, "");
    fs::last_write_time(old, fs::file_time_type::clock::now() - std::chrono::hours(1));
  }
  remember("shape", {{"a", 1}});
  EXPECT_EQ(std::distance(fs::directory_iterator(home_ / "choices"), {}), 1000);
  EXPECT_EQ(recall("shape").size(), 1);
}

/// Every operation, on each back end. Which candidate wins is the machine's business.
class MeasuredPlans : public WithStore, public testing::WithParamInterface<Backend> {
 protected:
  void SetUp() override {
    if (GetParam() == Backend::cuda && !has_gpu()) GTEST_SKIP() << why_no_gpu();
  }

  /// Makes the plan twice, and returns the second.
  template <class Plan, class Options, class... Input>
  static Plan measured(Options options, const Input&... input) {
    options.backend = GetParam();
    options.planning = Planning::measure;
    const Explanation first = Plan(input..., options).explain();
    Plan plan(input..., options);
    if (first.chosen().measured_us > 0) {
      EXPECT_EQ(plan.explain().chosen().name, first.chosen().name);
      EXPECT_THAT(first.reason, StartsWith("It was the fastest"));
      EXPECT_THAT(plan.explain().reason, HasSubstr("remembered from"));
    } else {
      EXPECT_THAT(first.reason,
                  testing::AnyOf(HasSubstr("nothing was timed"), HasSubstr("No rival could be timed")));
    }
    return plan;
  }

  static constexpr int side = 24;
  const Entries a_ = grid(side);
};

TEST_P(MeasuredPlans, MultiplyAndSolve) {
  std::vector<double> x(a_.size);
  std::iota(x.begin(), x.end(), 1);
  std::vector<double> b(a_.size);
  for (std::size_t i = 0; i < a_.values.size(); ++i) b[a_.rows[i]] += a_.values[i] * x[a_.columns[i]];
  std::vector<double> found(a_.size);
  const auto product = measured<SpmvPlan<double>>(SpmvOptions{.transposed = true}, a_.matrix());
  EXPECT_GT(product.explain(Operation::transpose).chosen().measured_us, 0);
  product.multiply(x, found, {.operation = Operation::transpose});
  EXPECT_EQ(found, b);
  measured<CgPlan<double>>(CgOptions{}, a_.matrix()).solve(b, found);
  EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(1e-3), x));
}

TEST_P(MeasuredPlans, RankAndSearch) {
  std::vector<double> ranks(a_.size);
  measured<PageRankPlan<double>>(PageRankOptions{}, a_.graph()).rank(ranks, {.damping = 0});
  EXPECT_THAT(ranks, testing::Each(testing::DoubleNear(1.0 / a_.size, 1e-12)));
  std::vector<std::uint32_t> levels(a_.size);
  measured<BfsPlan>(BfsOptions{}, a_.graph()).search(std::array{0}, levels);
  std::vector<double> distances(levels.size() * levels.size());
  measured<ApspPlan>(ApspOptions{.runs = 0}, a_.graph()).distances(distances);
  for (int i = 0; i < a_.size; ++i) {
    ASSERT_EQ(levels[i], i / side + i % side);
    ASSERT_EQ(distances[i * levels.size()], levels[i]);
  }
}

TEST_P(MeasuredPlans, OrderChains) {
  const std::array dimensions{10, 100, 5, 50};
  ChainCost cost = 0;
  measured<ChainPlan>(ChainOptions{}, Array(dimensions)).solve({&cost, 1});
  EXPECT_EQ(to_string(cost), "7500");
  const std::vector<float> ones(std::size_t{201} * 201, 1);
  EXPECT_EQ(measured<RecurrencePlan<float>>(ChainOptions{}, 200).solve(ones), 399);
}

INSTANTIATE_TEST_SUITE_P(, MeasuredPlans, testing::Values(Backend::cpu, Backend::cuda),
                         [](const auto& each) { return each.param == Backend::cpu ? "cpu" : "cuda"; });

}  // namespace
}  // namespace warpfit::test
