#include "spmv/generators.hpp"
#include "warpfit/loop.cuh"

namespace warpfit::test {
namespace {

struct Tally {
  double total = 0;
  int passes = 0;
  int last_pass = 0;
};

/// Works modulo a prime, so that every number is exact.
struct Reduce {
  static constexpr int sums = 1;

  __device__ void row(const Tally& tally, std::uint32_t i, double product, double* sum) const {
    sum[0] += y[i] = fmod(product + tally.total, 101);
  }
  __device__ bool finish(Tally& tally, const double* totals) const {
    tally.total = totals[0];
    return ++tally.passes != tally.last_pass;
  }

  double* y;
};

double serial_total(const Triplets<double>& a, int passes) {
  std::vector<double> x(a.columns, 1);
  double total = 0;
  for (int pass = 0; pass < passes; ++pass) {
    const bool back = pass % 2 == 1;
    std::vector<double> y(back ? a.columns : a.rows, total);
    for (std::size_t k = 0; k < a.value.size(); ++k)
      y[back ? a.column[k] : a.row[k]] += a.value[k] * x[back ? a.row[k] : a.column[k]];
    total = 0;
    for (double& each : y) total += each = std::fmod(each, 101);
    x = y;
  }
  return total;
}

class Loops : public OnEachTarget {
 protected:
  /// Alternates the matrix and its transpose, with each candidate that is named, or else each that is
  /// offered.
  static void expect_serial_totals(Triplets<double> a, std::vector<std::string> candidates) {
    for (std::size_t k = 0; k < a.value.size(); ++k) a.value[k] = static_cast<double>(k % 5);
    const MatrixView view = a.view();
    const std::vector<double> ones(a.columns, 1);
    Resident x(ones, Backend::cuda);
    const Resident y(poison<double>(a.rows), Backend::cuda);
    const auto make = [&](const std::string& candidate) {
      return Loop(Tally{}, {.candidate = candidate}, over_product(view, x.span().data, Reduce{y.span().data}),
                  over_product(transposed(view), y.span().data, Reduce{x.span().data}));
    };
    if (candidates.empty()) {
      const Explanation offered = make("").explain();
      for (const PricedCandidate& candidate : offered.candidates) candidates.push_back(candidate.name);
    }
    const double after_two = serial_total(a, 2);
    const double after_five = serial_total(a, 5);
    for (const std::string& candidate : candidates) {
      x.set(ones);
      Loop loop = make(candidate);
      Tally tally{.last_pass = 5};
      EXPECT_FALSE(loop.run(tally, 1));
      EXPECT_EQ(tally.total, after_two) << candidate;
      EXPECT_TRUE(loop.run(tally, 100));
      EXPECT_EQ(tally.total, after_five) << candidate;
    }
  }

  static Triplets<double> with_a_long_row(int rows) {
    Triplets<double> a{rows, rows / 3};
    for (int k = 0; k < 7 * rows; ++k) a.add(k % 2 == 0 ? 5 : k * 7 % rows, k * 13 % a.columns, 0);
    return a;
  }

  Generator generator{1};
};

TEST_P(Loops, EveryTeamAlternatesAMatrixAndItsTranspose) {
  for (const int rows : {90, 9000}) expect_serial_totals(with_a_long_row(rows), {});
}

TEST_P(Loops, BrieflyAGridJoinsARowThatSpansBlocks) {
  expect_serial_totals(with_a_long_row(1500), {"resident barrier=grid"});
}

TEST_P(Loops, BrieflyEveryLayoutRunsTheSteps) {
  expect_serial_totals(with_a_long_row(1500),
                       {"graph csr", "graph packed", "graph padded", "graph segmented"});
  expect_serial_totals(generator.matrix<double>(Pattern::few_bands, Values::equal, 1000, 1010),
                       {"graph diagonal"});
}

TEST_P(Loops, BrieflyHotColumnsRunTheSteps) { expect_serial_totals(power_law(generator), {"graph hot"}); }

TEST_P(Loops, BrieflyAPaddedProductOfSeveralWavesIsStored) {
  const int rows = 1100 * gpu::attributes().multiprocessors;
  expect_serial_totals(generator.matrix<double>(Pattern::near, Values::equal, rows, rows), {"graph padded"});
}

INSTANTIATE_TEST_SUITE_P(Iterate, Loops, testing::Values(Target{Backend::cuda, ""}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace warpfit::test
