// Small inputs with known answers, each of a kind that has tripped other libraries.
#include <gmock/gmock.h>

#include <array>
#include <thread>

#include "spmv/generators.hpp"

namespace warpfit::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsNan;
using Complex = std::complex<double>;
using Ints = std::vector<int>;
using Doubles = std::vector<double>;

constexpr double inf = std::numeric_limits<double>::infinity();

class Cases : public OnEachTarget {
 protected:
  const Triplets<double> a = small_matrix();
  const Doubles x{1, 10, 100};
};

TEST_P(Cases, ZeroBetaIgnoresNanInY) { EXPECT_THAT(product_of(plan(a.view()), x), ElementsAre(21, 0, 430)); }

TEST_P(Cases, AlphaAndBetaScale) {
  EXPECT_THAT(product_of(plan(a.view()), x, {.alpha = 2, .beta = -1}, {1, 2, 3}), ElementsAre(41, -2, 857));
}

TEST_P(Cases, EveryFormatAndIndexTypeGivesTheSameProduct) {
  const std::vector<std::int64_t> row_offsets{0, 2, 2, 4};
  const std::vector<std::uint64_t> columns{0, 1, 1, 2};
  const std::vector<std::uint32_t> column_offsets{0, 1, 3, 4};
  const Ints integers{1, 2, 3, 4};
  EXPECT_THAT(product_of(plan(csr(3, 3, row_offsets, columns, integers)), x), ElementsAre(21, 0, 430));
  EXPECT_THAT(product_of(plan(csc(3, 3, column_offsets, a.row, a.value)), x), ElementsAre(21, 0, 430));
  EXPECT_THAT(product_of(plan(coo(3, 3, Ints{2, 0, 2, 0}, Ints{2, 1, 1, 0}, Ints{4, 2, 3, 1})), x),
              ElementsAre(21, 0, 430));
}

TEST_P(Cases, ThePlanOutlivesTheArraysThatItWasMadeFrom) {
  Resident<int> offsets({0, 2, 2, 4}, backend());
  Resident<int> columns(a.column, backend());
  Resident<double> values(a.value, backend());
  const auto snapshot = plan(csr(3, 3, offsets.span(), columns.span(), values.span()));
  offsets.set({0, 0, 0, 0});
  columns.set({0, 0, 0, 0});
  values.set({0, 0, 0, 0});
  EXPECT_THAT(product_of(snapshot, x), ElementsAre(21, 0, 430));
}

TEST_P(Cases, HostVectorsWork) {
  Doubles y{1, 2, 3};
  plan(a.view()).multiply(x, y, {.beta = 1});
  EXPECT_THAT(y, ElementsAre(22, 2, 433));
}

TEST_P(Cases, Transposes) {
  EXPECT_THAT(product_of(plan(a.view(), {.transposed = true}), x, {.operation = Operation::transpose}),
              ElementsAre(1, 302, 400));
}

TEST_P(Cases, ACancellingRowGivesTheSameBitsEveryRun) {
  Triplets<float> row{1, 30'000};
  for (int j = 0; j < row.columns; ++j) row.add(0, j, std::array{1e8F, 1.0F, -1e8F}.at(j % 3));
  const Triplets<float> column{row.columns, 1, row.column, row.row, row.value};
  const std::vector<float> ones(row.columns, 1);
  for (const Operation operation : {Operation::plain, Operation::transpose}) {
    const Triplets<float>& matrix = operation == Operation::plain ? row : column;
    const auto planned = plan<float>(matrix.view(), {.transposed = true});
    const auto first = product_of(planned, ones, {.operation = operation});
    EXPECT_TRUE(is_product(matrix, ones, first, operation));
    for (int run = 1; run < 100; ++run) ASSERT_EQ(product_of(planned, ones, {.operation = operation}), first);
  }
}

TEST_P(Cases, PaddingNeverReadsX) {
  EXPECT_THAT(product_of(plan(a.view()), {inf, 1, 1}), ElementsAre(inf, 0, 7));
}

TEST_P(Cases, AnInfiniteValueStaysInItsRow) {
  EXPECT_THAT(product_of(plan(coo(3, 3, a.row, a.column, Doubles(4, inf))), x), ElementsAre(inf, 0, inf));
  EXPECT_THAT(product_of(plan(coo(3, 3, a.row, a.column, Doubles{inf, 2, 3, 4})), x),
              ElementsAre(inf, 0, 430));
}

TEST_P(Cases, AStoredZeroIsAnEntry) {
  EXPECT_THAT(product_of(plan(coo(1, 2, Ints{0, 0}, Ints{0, 1}, Doubles{0, 1})), {inf, 1}),
              ElementsAre(IsNan()));
}

TEST_P(Cases, ANanWithAllBitsSetIsKept) {
  const Doubles values{std::bit_cast<double>(UINT64_MAX), 2, 3, 4};
  EXPECT_THAT(product_of(plan(coo(3, 3, a.row, a.column, values)), x), ElementsAre(IsNan(), 0, 430));
}

TEST_P(Cases, AnUpdateReplacesValuesThatWereAllEqual) {
  auto updated = plan(coo(3, 3, a.row, a.column, Doubles(4, 1)), {.transposed = true, .updatable = true});
  updated.update(Doubles{5, 6, 7, 8});
  EXPECT_THAT(product_of(updated, x), ElementsAre(65, 0, 870));
  EXPECT_THAT(product_of(updated, x, {.operation = Operation::transpose}), ElementsAre(5, 706, 800));
}

TEST_P(Cases, BrieflyDuplicatesAddAndUpdatesFollowTheirOrder) {
  auto row = plan(csr(1, 3, Ints{0, 3}, Ints{2, 0, 2}, Doubles{5, 1, -2}), {.updatable = true});
  EXPECT_THAT(product_of(row, x), ElementsAre(301));
  row.update(Ints{1, 7, 3});
  EXPECT_THAT(product_of(row, x), ElementsAre(407));
}

TEST_P(Cases, MatricesWithNoColumnsOrNoRowsWork) {
  EXPECT_THAT(product_of(plan(Triplets<double>{2, 0}.view()), {}, {.beta = 3}, {1, 2}), ElementsAre(3, 6));
  EXPECT_THAT(product_of(plan(Triplets<double>{0, 0}.view()), {}), IsEmpty());
  EXPECT_THAT(product_of(plan(Triplets<double>{0, 3}.view(), {.transposed = true}), {},
                         {.operation = Operation::transpose}),
              ElementsAre(0, 0, 0));
}

TEST_P(Cases, VectorsOffAlignmentLeaveTheirNeighboursAlone) {
  const Resident<double> in({-1, 1, 10, 100, -1}, backend());
  const Resident<double> out({-1, -1, -1, -1, -1}, backend());
  const Memory memory = in.span().memory;
  plan(a.view()).multiply({in.span().data + 1, 3, memory}, {out.span().data + 1, 3, memory});
  EXPECT_THAT(out.get(), ElementsAre(-1, 21, 0, 430, -1));
}

TEST_P(Cases, BrieflyComplexProductsTransposesAndAdjoints) {
  const Triplets<Complex> c{2, 2, {0, 0, 1}, {0, 1, 1}, {{1, 2}, {0, 3}, {4, 0}}};
  const auto planned = plan<Complex>(c.view(), {.transposed = true});
  const std::vector<Complex> z{1, {0, 1}};
  EXPECT_THAT(product_of(planned, z), ElementsAre(Complex(-2, 2), Complex(0, 4)));
  EXPECT_THAT(product_of(planned, z, {.operation = Operation::transpose}),
              ElementsAre(Complex(1, 2), Complex(0, 7)));
  EXPECT_THAT(product_of(planned, z, {.operation = Operation::adjoint}),
              ElementsAre(Complex(1, -2), Complex(0, 1)));
}

TEST_P(Cases, ARealMatrixMultipliesAComplexVector) {
  EXPECT_THAT(product_of(plan<Complex>(a.view()), {{0, 1}, 1, 0}), ElementsAre(Complex(2, 1), 0.0, 3.0));
}

TEST_P(Cases, ThreadsShareAPlanWithALongRow) {
  Generator generator(1);
  const auto matrix = with_long_row<double>(generator);
  const auto shared = plan(matrix.view());
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([&, own = generator.vector<double>(matrix.columns)] {
      for (int run = 0; run < 5; ++run) EXPECT_TRUE(is_product(matrix, own, product_of(shared, own)));
    });
  }
}

INSTANTIATE_TEST_SUITE_P(Spmv, Cases, testing::ValuesIn(all_targets()), testing::PrintToStringParamName());

}  // namespace
}  // namespace warpfit::test
