#include <numeric>

#include "iterate/support.hpp"

namespace warpfit::test {
namespace {

using Reals = std::vector<double>;
using Matrix = Triplets<double>;
using testing::DoubleNear;
using testing::Pointwise;

/// A weighted Laplacian plus a little of the identity, with repeated entries and a few long rows, in no
/// order.
Matrix random_definite(std::mt19937& random, int size) {
  Matrix a{size, size};
  std::uniform_real_distribution<double> weight(0.1, 1);
  for (int i = 0; i < size; ++i) a.add(i, i, weight(random));
  for (int k = 0; k < 3 * size; ++k) {
    const auto i = k % 4 == 0 ? random() % std::min(size, 2) : random() % size;
    const auto j = random() % size;
    const double w = i < 2 ? weight(random) / 64 : weight(random);
    for (const auto& [u, v] : {std::pair(i, j), std::pair(j, i)}) {
      a.add(u, u, w);
      a.add(u, v, -w);
    }
  }
  return a;
}

Reals times(const Matrix& a, const Reals& x) {
  Reals y(a.rows);
  for (std::size_t k = 0; k < a.value.size(); ++k) y[a.row[k]] += a.value[k] * x[a.column[k]];
  return y;
}

double dot(const Reals& a, const Reals& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

double residual_of(const Matrix& a, const Reals& b, const Reals& x) {
  Reals r = times(a, x);
  std::ranges::transform(b, r, r.begin(), std::minus());
  return std::sqrt(dot(r, r) / dot(b, b));
}

/// The textbook's.
int serial_iterations(const Matrix& a, const Reals& b, bool jacobi, double tolerance) {
  Reals diagonal(a.rows, jacobi ? 0 : 1);
  for (std::size_t k = 0; k < a.value.size() && jacobi; ++k)
    diagonal[a.row[k]] += a.row[k] == a.column[k] ? a.value[k] : 0;
  Reals r = b, z = b, p(b.size());
  int iterations = 0;
  for (double old = 1; dot(r, r) > tolerance * tolerance * dot(b, b); ++iterations) {
    std::ranges::transform(r, diagonal, z.begin(), std::divides());
    const double now = dot(r, z);
    for (std::size_t i = 0; i < p.size(); ++i) p[i] = z[i] + now / old * p[i];
    const Reals q = times(a, p);
    const double alpha = now / dot(p, q);
    for (std::size_t i = 0; i < p.size(); ++i) r[i] -= alpha * q[i];
    old = now;
  }
  return iterations;
}

Matrix second_difference(int size) {
  Matrix a{size, size};
  for (int i = 0; i < size; ++i) {
    a.add(i, i, 2);
    if (i > 0) a.add(i, i - 1, -1);
    if (i + 1 < size) a.add(i, i + 1, -1);
  }
  return a;
}

class Cg : public OnEachTarget {
 protected:
  template <class T = double>
  static CgPlan<T> plan_of(const MatrixView& matrix, bool jacobi = false) {
    return CgPlan<T>(matrix, {.backend = backend(), .jacobi = jacobi, .candidate = GetParam().algorithm});
  }
};

TEST_P(Cg, SolvesASmallSystemInAsManyIterationsAsItHasDirections) {
  Reals x(3, NAN);
  const Convergence found = plan_of(second_difference(3).view()).solve(Reals{1, 1, 1}, x);
  EXPECT_THAT(x, Pointwise(DoubleNear(1e-14), {1.5, 2.0, 1.5}));
  EXPECT_EQ(found.iterations, 2);
  EXPECT_THAT(found.history, Pointwise(DoubleNear(1e-14), {std::sqrt(0.5), 0.0}));
}

TEST_P(Cg, RandomSystemsTakeTheTextbooksIterationsAndReportTheTrueResidual) {
  for (int seed = 0; seed < 16; ++seed) {
    std::mt19937 random(seed);
    const Matrix a = random_definite(random, 1 + static_cast<int>(random() % (seed < 4 ? 30'000 : 400)));
    Reals b(a.rows);
    for (double& each : b) each = std::normal_distribution()(random);
    const Resident x(poison<double>(a.rows), backend());
    const Convergence found = plan_of(a.view(), seed % 2 == 0).solve(b, x.span());
    const int expected = serial_iterations(a, b, seed % 2 == 0, 1e-8);
    EXPECT_NEAR(found.iterations, expected, 1 + 0.1 * expected) << "seed " << seed;
    EXPECT_EQ(found.history.size(), found.iterations);
    EXPECT_LE(found.residual, 1e-8);
    EXPECT_NEAR(residual_of(a, b, x.get()), found.residual, 1e-12) << "seed " << seed;
  }
}

TEST_P(Cg, BrieflyTakesAMatrixOfAnyScale) {
  for (const double scale : {1e-25, 1e25}) {
    std::mt19937 random(3);
    Matrix a = random_definite(random, 600);
    for (double& value : a.value) value *= scale;
    std::vector<float> x(a.rows);
    plan_of<float>(a.view(), scale > 1)
        .solve(std::vector<float>(a.rows, 1), x, {.stopping = {.tolerance = 0.05}});
    EXPECT_LE(residual_of(a, Reals(a.rows, 1), Reals(x.begin(), x.end())), 0.051);
  }
}

TEST_P(Cg, GivesTheSameBitsOnEveryRun) {
  std::mt19937 random(1);
  const Matrix a = random_definite(random, 40'000);
  const CgPlan<float> plan = plan_of<float>(a.view(), true);
  const std::vector<float> b(a.rows, 1);
  std::vector<float> first(a.rows), again(a.rows);
  const Convergence found = plan.solve(b, first);
  EXPECT_LE(residual_of(a, Reals(b.begin(), b.end()), Reals(first.begin(), first.end())), 1e-3);
  for (int run = 0; run < 5; ++run) {
    EXPECT_EQ(plan.solve(b, again).history, found.history);
    EXPECT_TRUE(again == first);
  }
}

TEST_P(Cg, AGoodGuessNeedsNoIteration) {
  Reals x{1.5, 2, 1.5};
  EXPECT_EQ(plan_of(second_difference(3).view()).solve(Reals{1, 1, 1}, x, {.guess = x}).iterations, 0);
  EXPECT_THAT(x, testing::ElementsAre(1.5, 2, 1.5));
}

TEST_P(Cg, TheSizeOfBDoesNotMatter) {
  const CgPlan<double> plan = plan_of(second_difference(3).view());
  for (const double size : {1e-300, 0.0, 1e300}) {
    Reals x(3, NAN);
    plan.solve(Reals(3, size), x);
    EXPECT_THAT(x, Pointwise(DoubleNear(1e-14 * size), {1.5 * size, 2 * size, 1.5 * size}));
  }
  Reals none;
  EXPECT_EQ(plan_of(Matrix{}.view()).solve(none, none).iterations, 0);
}

TEST_P(Cg, ALongRunReportsItsProgressAndCanBeStopped) {
  const Matrix a = second_difference(10'000);
  const CgPlan<double> plan = plan_of(a.view());
  Reals x(a.rows);
  std::int64_t seen = 0;
  const Convergence found =
      plan.solve(Reals(a.rows, 1), x,
                 {.stopping = {.progress = [&](const Convergence& so_far) { seen = so_far.iterations; }}});
  EXPECT_GT(seen, 0);
  EXPECT_THAT(found.history, testing::SizeIs(found.iterations));
  EXPECT_NEAR(x[4999], 0.5 * 5000 * 5001, 1);
  EXPECT_THROW(
      plan.solve(x, x,
                 {.stopping = {.progress = [](const Convergence&) { throw std::range_error("stop"); }}}),
      std::range_error);
}

TEST_P(Cg, AFailureIsNeverASolution) {
  Reals x(2, 7);
  const Matrix indefinite{2, 2, {0, 0, 1, 1}, {0, 1, 0, 1}, {1, 3, 3, 1}};
  expect_failure<ConvergenceError>([&] { plan_of(indefinite.view()).solve(Reals{1, -1}, x); },
                                   "not positive definite");
  const Matrix tiny{2, 2, {0, 1}, {0, 1}, {1e-200, 1e-200}};
  expect_failure<ConvergenceError>([&] { plan_of(tiny.view()).solve(Reals{1e200, 1}, x); },
                                   "an infinity arose");
  EXPECT_THAT(x, testing::Each(7));

  std::mt19937 random(2);
  const CgPlan<double> plan = plan_of(random_definite(random, 300).view());
  Reals many(300);
  expect_failure<ConvergenceError>(
      [&] { plan.solve(Reals(300, 1), many, {.stopping = {.most_iterations = 3}}); },
      "no convergence after 3 iterations");
  expect_failure<ConvergenceError>(
      [&] { plan.solve(Reals(300, 1), many, {.stopping = {.tolerance = 1e-30}}); },
      "rounding stopped all progress");
}

TEST_P(Cg, BadInputIsRefusedByName) {
  const auto refuses = [](const Matrix& a, const std::string& words) {
    expect_failure<InputError>([&] { plan_of(a.view()); }, words);
  };
  refuses({2, 2, {0, 0, 1}, {0, 1, 1}, {4, 1, 4}}, "not symmetric: A(0, 1) is 1 but A(1, 0) is 0");
  refuses({3, 3, {0, 0, 0, 1, 1, 1, 2, 2, 2}, {0, 1, 2, 0, 1, 2, 0, 1, 2}, {9, 1, 2, 2, 9, 1, 1, 2, 9}},
          "not symmetric: A(0, 1) is 1 but A(1, 0) is 2");
  refuses({2, 2, {0, 1}, {0, 1}, {4, NAN}}, "not finite: A(1, 1)");
  refuses({2, 2, {0}, {0}, {4}}, "not positive definite: A(1, 1) is 0");
  refuses({2, 3}, "2 x 3");
  const CgPlan<double> plan = plan_of(second_difference(3).view());
  Reals x(3);
  expect_failure<InputError>([&] { plan.solve(Reals{1, 1}, x); }, "b has 2");
  expect_failure<InputError>([&] { plan.solve(Reals{1, INFINITY, 1}, x); }, "b is inf at place 1");
  expect_failure<InputError>([&] { plan.solve(x, x, {.stopping = {.tolerance = -1}}); }, "tolerance");
}

TEST_P(Cg, RowsInAnyOrderWithRepeatsAreSymmetric) {
  const std::vector<int> offsets{0, 3, 5}, columns{1, 0, 1, 1, 0};
  Reals x(2);
  plan_of(csr(2, 2, offsets, columns, Reals{0.1, 2, 0.2, 2, 0.3})).solve(Reals{2.3, 2.3}, x);
  EXPECT_THAT(x, testing::Each(DoubleNear(1, 1e-12)));
}

INSTANTIATE_TEST_SUITE_P(Iterate, Cg, testing::ValuesIn(loop_targets()), testing::PrintToStringParamName());

}  // namespace
}  // namespace warpfit::test
