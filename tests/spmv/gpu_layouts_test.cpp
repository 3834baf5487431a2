// The parts of the GPU's layouts that only large or special matrices reach.
#include <gmock/gmock.h>

#include <bit>

#include "spmv/generators.hpp"

namespace warpfit::test {
namespace {

using testing::HasSubstr;

class Layouts : public OnEachTarget {
 protected:
  /// Checks each candidate of an algorithm, and returns what the best says of itself.
  template <class T>
  Explanation expect_right_products(const Triplets<T>& a, const std::string& algorithm) {
    const auto x = generator.vector<T>(a.columns);
    Explanation best = plan<T>(a.view(), {.candidate = algorithm}).explain();
    for (const PricedCandidate& candidate : best.candidates) {
      if (!candidate.name.starts_with(algorithm)) continue;
      const auto planned = plan<T>(a.view(), {.candidate = candidate.name});
      EXPECT_TRUE(is_product(a, x, product_of(planned, x))) << candidate.name;
    }
    return best;
  }

  Generator generator{4};
};

TEST_P(Layouts, BrieflyEachKernelJoinsALongRowOfOneVectorOrSeveral) {
  auto a = with_long_row<double>(generator, 5000);
  for (const char* algorithm :
       {"csr", "packed", "padded depth=2 threads=128", "padded depth=8", "segmented", "diagonal"}) {
    if (algorithm == std::string("diagonal"))
      a = generator.matrix<double>(Pattern::few_bands, Values::random, 300, 300);
    for (const std::int64_t count : {1, 9}) {
      const auto x = generator.vector<double>(count * a.columns);
      std::vector<double> y = poison<double>(count * a.rows);
      plan(a.view(), {.row_major_vectors = count, .candidate = algorithm})
          .multiply({x, count, Order::row_major}, {y, count, Order::row_major});
      EXPECT_TRUE(is_product(a, vector_of(x, count, Order::row_major, count - 1),
                             vector_of(y, count, Order::row_major, count - 1)))
          << algorithm;
    }
  }
}

TEST_P(Layouts, BrieflyEachLayoutTakesEachCoding) {
  for (int values = 0; values < static_cast<int>(Values::count); ++values) {
    const auto a = generator.matrix<double>(Pattern::gapped_bands, Values(values), 200, 200);
    const auto x = generator.vector<double>(a.columns);
    for (const Target& target : gpu_targets())
      EXPECT_TRUE(is_product(a, x, product_of(plan(a.view(), {.candidate = target.algorithm}), x)))
          << target.algorithm;
  }
}

TEST_P(Layouts, BrieflyAPowerLawMatrixKeepsItsHotColumnsInSharedMemory) {
  const Triplets<double> a = power_law(generator);
  const auto planned = plan(a.view(), {.candidate = "hot"});
  const auto x = generator.vector<double>(a.columns);
  expect_right_products(a, "hot");

  std::vector<double> twice = x;
  twice.insert(twice.end(), x.begin(), x.end());
  std::vector<double> y(2 * a.rows);
  planned.multiply({twice, 2, Order::column_major}, {y, 2, Order::column_major});
  EXPECT_TRUE(is_product(a, x, {y.begin() + a.rows, y.end()}));
}

TEST_P(Layouts, ManyVectorsShareOneLaunchThatJoinsLongRows) {
  const auto a = with_long_row<double>(generator);
  for (const std::int64_t count : {5, 16, 30, 140}) {
    const auto x = generator.vector<double>(count * a.columns);
    std::vector<double> y = poison<double>(count * a.rows);
    const auto planned =
        plan(a.view(), {.row_major_vectors = count,
                        .candidate = "csr vectors=" + std::to_string(std::min<std::size_t>(
                                                          std::bit_ceil<std::size_t>(count), 32))});
    planned.multiply({x, count, Order::row_major}, {y, count, Order::row_major});
    for (const std::int64_t v : {std::int64_t{0}, count / 2, count - 1}) {
      EXPECT_TRUE(
          is_product(a, vector_of(x, count, Order::row_major, v), vector_of(y, count, Order::row_major, v)));
    }
  }
}

TEST_P(Layouts, AStencilStoresOnlyAMaskForEachRow) {
  for (const int diagonals : {1, 8, 9, 10, 27}) {
    const std::int64_t size = 27 * 200 + diagonals - 1;
    const auto a = generator.matrix<float>(Pattern::few_bands, Values::by_diagonal, size, size);
    const Explanation best = expect_right_products(a, "diagonal");
    EXPECT_THAT(best.layout, HasSubstr(std::to_string(diagonals) + " diagonals; one value for each"));
    EXPECT_LE(best.bytes, (size + 32) * (diagonals <= 8 ? 1 : 4));
  }
}

TEST_P(Layouts, OneOddValueUndoesAStencil) {
  auto a = generator.matrix<double>(Pattern::few_bands, Values::equal, 50'000, 50'000);
  a.value.at(a.value.size() / 3) = 1;
  EXPECT_THAT(expect_right_products(a, "diagonal").layout, HasSubstr("a dictionary of 2 values"));
}

TEST_P(Layouts, ADuplicateEntryRulesOutDiagonals) {
  auto a = generator.matrix<double>(Pattern::few_bands, Values::equal, 5000, 5000);
  a.add(a.row.at(777), a.column.at(777), a.value.at(777));
  EXPECT_THROW(plan(a.view(), {.candidate = "diagonal"}), InputError);
}

TEST_P(Layouts, StripsHaveDictionariesOfTheirOwn) {
  for (int round = 0; round < 4; ++round) {
    const auto a = generator.matrix<double>(Pattern::banded, Values::few_nearby, 3000, 3000);
    EXPECT_LT(expect_right_products(a, "segmented depth=16").bytes,
              4.5 * static_cast<double>(a.value.size()));
  }
}

TEST_P(Layouts, StripsTakeIndicesOfEveryWidth) {
  for (const int bits : {8, 9, 16, 17, 24, 25}) {
    expect_right_products(generator.matrix<float>(Pattern::skewed, Values::random, 2000, 1 << bits),
                          "segmented");
  }
}

INSTANTIATE_TEST_SUITE_P(Spmv, Layouts, testing::Values(Target{Backend::cuda, ""}),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace warpfit::test
