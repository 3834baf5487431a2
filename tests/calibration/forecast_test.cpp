#include <map>
#include <set>

#include "calibration/support.hpp"

namespace warpfit::test {
namespace {

using testing::IsSupersetOf;

DeviceProfile card(const char* name = "h100") { return DeviceProfile::of_card(name); }

DeviceProfile with_memory(double bytes) {
  ProfileRecord record = card().record();
  record.profile.memory_bytes = bytes;
  return DeviceProfile(record);
}

std::set<std::string> algorithms_of(const Forecast& forecast) {
  std::set<std::string> names;
  for (const auto& each : forecast.explanation.candidates) {
    names.insert(each.name.substr(0, each.name.find(' ')));
    EXPECT_GT(each.bytes, 0) << each.name;
    EXPECT_GT(each.prediction.low_us, 0) << each.name;
  }
  EXPECT_EQ(forecast.explanation.device, "NVIDIA H100 80GB HBM3");
  EXPECT_TRUE(forecast.fits());
  return names;
}

TEST(Forecasts, WeighTheGpusCandidatesOfEveryOperation) {
  const Entries a = grid(40);
  const Chains chains(100, 10);
  EXPECT_THAT(algorithms_of(forecast_spmv(card(), a.matrix())),
              IsSupersetOf({"csr", "diagonal", "packed", "padded", "segmented"}));
  EXPECT_THAT(algorithms_of(forecast_cg(card(), a.matrix())), IsSupersetOf({"graph", "resident"}));
  EXPECT_THAT(algorithms_of(forecast_pagerank(card(), a.graph())), IsSupersetOf({"graph", "resident"}));
  EXPECT_THAT(algorithms_of(forecast_bfs(card(), a.graph())), IsSupersetOf({"keep", "share"}));
  EXPECT_THAT(algorithms_of(forecast_apsp(card(), a.graph())),
              IsSupersetOf({"bits", "floyd-warshall", "relax"}));
  EXPECT_THAT(algorithms_of(forecast_apsp(card(), a.graph(), {.candidate = "eliminate"})),
              testing::Contains("eliminate"));
  EXPECT_THAT(algorithms_of(forecast_chain(card(), chains.dimensions, chains.offsets)),
              testing::ElementsAre("cubic"));
}

TEST(Forecasts, OfferOnlyWhatTheCardHas) {
  const Entries a = grid(40);
  const auto has = [&](const char* name, const std::string& words) {
    const Forecast forecast = forecast_bfs(card(name), a.graph());
    return std::ranges::any_of(forecast.explanation.candidates,
                               [&](const auto& each) { return each.name.find(words) != std::string::npos; });
  };
  EXPECT_TRUE(has("h100", "cluster"));
  EXPECT_FALSE(has("a100", "cluster"));
  EXPECT_TRUE(has("a100", "blocks=108 threads=1024"));
  EXPECT_FALSE(has("l40s", "threads=1024"));  // Its queues take 120 KB.
}

TEST(Forecasts, CountTheBytesOfALayout) {
  const Entries a = grid(100);
  const auto bytes_of = [&](const SpmvOptions& options) {
    return forecast_spmv(card(), a.matrix(), ElementType::f32, options).explanation.bytes;
  };
  EXPECT_EQ(bytes_of({.candidate = "diagonal"}), 10'000);  // A stencil has a byte for each row.
  EXPECT_EQ(bytes_of({.candidate = "csr"}), 8 * 49'600 + 8 * 10'000);
  EXPECT_EQ(bytes_of({.updatable = true, .candidate = "csr"}), 16 * 49'600 + 8 * 10'000);
}

TEST(Forecasts, SayWhatDoesNotFit) {
  const Entries a = grid(100);
  const DeviceProfile small = with_memory(card().record().profile.memory_bytes -
                                          forecast_bfs(card(), a.graph()).available_bytes + 500e3);
  EXPECT_FALSE(forecast_spmv(small, a.matrix()).fits());  // The matrix alone is 794 kB.
  EXPECT_FALSE(forecast_bfs(small, a.graph()).fits());
  EXPECT_GT(forecast_apsp(card(), a.graph()).peak_bytes, 800e6);

  const Forecast streamed = forecast_apsp(with_memory(1.2e9), a.graph());
  EXPECT_TRUE(streamed.fits());
  EXPECT_THAT(streamed.explanation.layout, HasSubstr("of 800 MB, in blocks"));
}

TEST(Forecasts, LeaveLongChainsToTheHost) {
  const Chains one(1, 500);
  const Forecast forecast = forecast_chain(card(), one.dimensions, one.offsets);
  EXPECT_THAT(forecast.explanation.device, StartsWith("CPU"));
  EXPECT_EQ(forecast.peak_bytes, 0);
}

TEST(Forecasts, RefuseWhatAPlanWould) {
  Entries a = grid(3);
  EXPECT_THAT([&] { forecast_bfs(DeviceProfile::in_use(Backend::cpu), a.graph()); },
              ThrowsMessage<InputError>(HasSubstr("of a CPU")));
  EXPECT_THROW(forecast_spmv(card(), a.matrix(), ElementType::i32), InputError);
  EXPECT_THROW(forecast_cg(card(), a.matrix(), ElementType::c64), InputError);
  EXPECT_THROW(forecast_spmv(card(), a.matrix(), ElementType::f64, {.products = -1}), InputError);
  EXPECT_THROW(forecast_spmv(card(), a.matrix(), ElementType::f64, {.candidate = "sliced"}), InputError);
  a.values[1] = 5;
  EXPECT_THAT([&] { forecast_cg(card(), a.matrix()); },
              ThrowsMessage<InputError>(HasSubstr("not symmetric")));
  a.columns[0] = 9;
  EXPECT_THROW(forecast_spmv(card(), a.matrix()), InputError);
  EXPECT_THROW(forecast_apsp(card(), a.graph()), InputError);
}

TEST(Forecasts, TakeAnEmptyInput) {
  const Entries none;
  EXPECT_TRUE(forecast_spmv(card(), none.matrix()).fits());
  EXPECT_TRUE(forecast_cg(card(), none.matrix()).fits());
  EXPECT_TRUE(forecast_pagerank(card(), none.graph()).fits());
  EXPECT_TRUE(forecast_bfs(card(), none.graph()).fits());
  EXPECT_TRUE(forecast_apsp(card(), none.graph()).fits());
}

class OnCudaAForecast : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_gpu()) GTEST_SKIP() << why_no_gpu();
  }

  static DeviceProfile own() { return DeviceProfile::in_use(Backend::cuda); }

  static void expect_same(const Forecast& forecast, const Explanation& real) {
    const auto prices = [](const Explanation& explanation) {
      std::map<std::string, float> us;
      for (const auto& each : explanation.candidates)
        us[each.name] = static_cast<float>(each.prediction.middle_us());
      return us;
    };
    EXPECT_EQ(forecast.explanation.chosen().name, real.chosen().name);
    EXPECT_EQ(prices(forecast.explanation), prices(real));
    const auto bytes = static_cast<double>(real.bytes);
    EXPECT_NEAR(static_cast<double>(forecast.explanation.bytes), bytes, 0.3 * bytes + 64e3)
        << real.chosen().name;
  }
};

TEST_F(OnCudaAForecast, IsThePlanOfAProduct) {
  for (const Entries& a :
       {grid(50), grid(700), network(3000, 9, 5000), network(50'000, 40, 300), network(1 << 20, 24, 1)}) {
    SCOPED_TRACE(a.size);
    expect_same(forecast_spmv(own(), a.matrix()), SpmvPlan<double>(a.matrix()).explain());
    const SpmvOptions options{.updatable = true, .row_major_vectors = 16};
    expect_same(forecast_spmv(own(), a.matrix(), ElementType::f32, options),
                SpmvPlan<float>(a.matrix(), options).explain());
  }
}

TEST_F(OnCudaAForecast, IsThePlanOfALoop) {
  for (const Entries& a : {grid(10), grid(100), grid(1000)}) {
    SCOPED_TRACE(a.size);
    expect_same(forecast_cg(own(), a.matrix()), CgPlan<double>(a.matrix()).explain());
    expect_same(forecast_pagerank(own(), a.graph(), ElementType::f32),
                PageRankPlan<float>(a.graph()).explain());
  }
  const Entries web = network(20'000, 8, 1000);
  const GraphView weighted = web.graph().weighted(web.values);
  expect_same(forecast_pagerank(own(), weighted), PageRankPlan<double>(weighted).explain());
}

TEST_F(OnCudaAForecast, IsThePlanOfASearch) {
  for (const Entries& a : {grid(20), grid(150), network(8000, 6, 100)}) {
    SCOPED_TRACE(a.size);
    expect_same(forecast_bfs(own(), a.graph()), BfsPlan(a.graph()).explain());
    std::vector<double> weights(a.values.size());
    for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = 1.5 + static_cast<double>(i % 7);
    const ApspOptions options{.backend = Backend::cuda, .budget_bytes = 8'000'000'000};
    for (const GraphView& graph : {a.graph(), a.graph().weighted(weights)})
      expect_same(forecast_apsp(own(), graph, options), ApspPlan(graph, options).explain());
  }
}

TEST_F(OnCudaAForecast, IsThePlanOfChains) {
  const Chains chains(20'000, 12);
  expect_same(forecast_chain(own(), chains.dimensions, chains.offsets),
              ChainPlan(chains.dimensions, chains.offsets, {.backend = Backend::cuda}).explain());
}

}  // namespace
}  // namespace warpfit::test
