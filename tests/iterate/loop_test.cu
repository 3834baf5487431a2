#include "spmv/support.hpp"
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

TEST(Loop, every_way_on_cuda_alternates_a_matrix_and_its_transpose) {
  if (!has_gpu()) GTEST_SKIP() << why_no_gpu();
  for (const int rows : {90, 9000}) {
    Triplets<double> a{rows, rows / 3};
    for (int k = 0; k < 7 * rows; ++k) a.add(k % 2 == 0 ? 5 : k * 7 % rows, k * 13 % a.columns, k % 5);
    const MatrixView view = a.view();
    const Resident x(std::vector<double>(a.columns, 1), Backend::cuda);
    const Resident y(poison<double>(rows), Backend::cuda);
    const auto make = [&](const std::string& candidate) {
      return std::make_unique<Loop<Tally, double, Reduce, Reduce>>(
          Tally{}, LoopOptions{.candidate = candidate},
          over_product(view, x.span().data, Reduce{y.span().data}),
          over_product(transposed(view), y.span().data, Reduce{x.span().data}));
    };
    const Explanation offered = make("")->explain();
    for (const PricedCandidate& candidate : offered.candidates) {
      copy_bytes(x.span().data, std::vector<double>(a.columns, 1).data(), a.columns * sizeof(double));
      const auto loop = make(candidate.name);
      Tally tally{.last_pass = 11};
      EXPECT_FALSE(loop->run(tally, 3));
      EXPECT_EQ(tally.total, serial_total(a, 6)) << candidate.name;
      EXPECT_TRUE(loop->run(tally, 100));
      EXPECT_EQ(tally.total, serial_total(a, 11)) << candidate.name;
    }
  }
}

}  // namespace
}  // namespace warpfit::test
