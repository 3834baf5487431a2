// Every rank runs every test, with -mat_type aijwarpfit. The expected values are those of PETSc's own AIJ.
#include <map>
#include <string>

#include "distributed/petsc_support.hpp"

namespace warpfit::test {
namespace {

using Change = std::function<void(Mat)>;

bool is_own(Mat matrix) {
  MatType type = nullptr;
  MUST(MatGetType(matrix, &type));
  return std::string(type).ends_with(own_type);
}

void add_entry(Mat matrix, PetscInt row, PetscInt column) {
  MUST(MatSetOption(matrix, MAT_NEW_NONZERO_LOCATIONS, PETSC_TRUE));
  MUST(MatSetValue(matrix, row, column, 5, ADD_VALUES));
  MUST(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  MUST(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
}

TEST(PetscMatrix, MultipliesAsAij) {
  for (const Shape shape :
       {Shape::diffusion, Shape::convection, Shape::scattered, Shape::wide, Shape::tiny}) {
    const Matrix own = make_matrix(shape, nullptr);
    const int plans = count_of("WarpfitPlan");
    EXPECT_TRUE(is_own(own));
    EXPECT_TRUE(multiply_alike(own, make_matrix(shape, MATAIJ))) << static_cast<int>(shape);
    EXPECT_GT(count_of("WarpfitPlan"), plans);
  }
}

const std::map<std::string, Change>& changes() {
  static constexpr std::array<PetscInt, 2> rows{4, 700};
  const auto other = [](Shape shape) { return make_matrix(shape, MATAIJ); };
  static const std::map<std::string, Change> all{
      {"reassembly", [](Mat a) { add_entry(a, 8, 8); }},
      {"a new entry", [](Mat a) { add_entry(a, 0, 898); }},
      {"scale", [](Mat a) { MUST(MatScale(a, 3)); }},
      {"shift", [](Mat a) { MUST(MatShift(a, 2)); }},
      {"diagonal scale", [](Mat a) { MUST(MatDiagonalScale(a, left_vector(a, 4), right_vector(a, 5))); }},
      {"diagonal set", [](Mat a) { MUST(MatDiagonalSet(a, left_vector(a, 4), INSERT_VALUES)); }},
      {"zero entries", [](Mat a) { MUST(MatZeroEntries(a)); }},
      {"zero rows", [](Mat a) { MUST(MatZeroRows(a, 2, rows.data(), 1, nullptr, nullptr)); }},
      {"zero rows and columns",
       [](Mat a) { MUST(MatZeroRowsColumns(a, 2, rows.data(), 1, nullptr, nullptr)); }},
      {"axpy", [=](Mat a) { MUST(MatAXPY(a, 2, other(Shape::scattered), SAME_NONZERO_PATTERN)); }},
      {"axpy of another pattern",
       [=](Mat a) { MUST(MatAXPY(a, 2, other(Shape::diffusion), DIFFERENT_NONZERO_PATTERN)); }},
      {"transpose in place", [](Mat a) { MUST(MatTranspose(a, MAT_INPLACE_MATRIX, &a)); }},
      {"conjugate", [](Mat a) { MUST(MatConjugate(a)); }},
      {"real part", [](Mat a) { MUST(MatRealPart(a)); }},
      {"imaginary part", [](Mat a) { MUST(MatImaginaryPart(a)); }},
      {"filter", [](Mat a) { MUST(MatFilter(a, 0.5, PETSC_TRUE, PETSC_TRUE)); }},
      {"a block",
       [](Mat a) {
         Mat block = nullptr;
         MUST(MatGetDiagonalBlock(a, &block));
         MUST(MatScale(block, 2));
       }},
      {"retrieved values",
       [](Mat a) {
         MUST(MatSetOption(a, MAT_NEW_NONZERO_LOCATIONS, PETSC_FALSE));
         MUST(MatStoreValues(a));
         MUST(MatScale(a, 2));
         MUST(MatMult(a, right_vector(a), left_vector(a)));
         MUST(MatRetrieveValues(a));
       }},
  };
  return all;
}

TEST(PetscMatrix, FollowsEveryChange) {
  for (const auto& [name, change] : changes()) {
    const Matrix own = make_matrix(Shape::scattered, nullptr);
    const Matrix aij = make_matrix(Shape::scattered, MATAIJ);
    EXPECT_TRUE(multiply_alike(own, aij));
    // The second time, the plans are updatable.
    for (int time = 0; time < 2; ++time) {
      for (Mat matrix : {own.handle, aij.handle}) change(matrix);
      EXPECT_TRUE(multiply_alike(own, aij)) << name;
      if (name == "filter") break;
    }
  }
}

TEST(PetscMatrix, PlansTwiceAndThenOnlyUpdates) {
  const Matrix own = make_matrix(Shape::diffusion, nullptr);
  const auto multiply = [&] { MUST(MatMult(own, right_vector(own), left_vector(own))); };
  multiply();
  add_entry(own, 8, 8);
  multiply();
  const int plans = count_of("WarpfitPlan");
  const int updates = count_of("WarpfitUpdate");
  multiply();
  EXPECT_EQ(count_of("WarpfitUpdate"), updates);
  add_entry(own, 8, 8);
  multiply();
  EXPECT_GT(count_of("WarpfitUpdate"), updates);
  EXPECT_EQ(count_of("WarpfitPlan"), plans);
}

TEST(PetscMatrix, ConvertsBothWaysAndDuplicates) {
  const Matrix aij = make_matrix(Shape::wide, MATAIJ);
  Matrix own;
  Matrix copy;
  MUST(MatConvert(aij, own_type, MAT_INITIAL_MATRIX, &own.handle));
  EXPECT_TRUE(is_own(own) && multiply_alike(own, aij));
  MUST(MatDuplicate(own, MAT_COPY_VALUES, &copy.handle));
  MUST(MatScale(own, 2));
  EXPECT_TRUE(is_own(copy) && multiply_alike(copy, aij));
  MUST(MatConvert(aij, own_type, MAT_REUSE_MATRIX, &own.handle));
  EXPECT_TRUE(multiply_alike(own, aij));
  MUST(MatConvert(copy, MATAIJ, MAT_INPLACE_MATRIX, &copy.handle));
  EXPECT_TRUE(!is_own(copy) && multiply_alike(copy, aij));
  MUST(MatSetFromOptions(copy));
  EXPECT_TRUE(is_own(copy) && multiply_alike(copy, aij));
}

PetscInt iterations(Mat matrix, KSPType method, PCType preconditioner) {
  Owned<KSP, KSPDestroy> solver;
  PC pc = nullptr;
  MUST(KSPCreate(PETSC_COMM_WORLD, &solver.handle));
  MUST(KSPSetOperators(solver, matrix, matrix));
  MUST(KSPSetType(solver, method));
  MUST(KSPGetPC(solver, &pc));
  MUST(PCSetType(pc, preconditioner));
  MUST(KSPSetTolerances(solver, 1e-8, 0, PETSC_DEFAULT, 2000));
  MUST(KSPSetErrorIfNotConverged(solver, PETSC_TRUE));
  MUST(KSPSolve(solver, left_vector(matrix), right_vector(matrix)));
  PetscInt count = 0;
  MUST(KSPGetIterationNumber(solver, &count));
  return count;
}

TEST(PetscMatrix, SolvesInTheIterationsOfAij) {
  int ranks = 0;
  MPI_Comm_size(PETSC_COMM_WORLD, &ranks);
  const auto expect_alike = [](Shape shape, KSPType method, PCType preconditioner) {
    const PetscInt found = iterations(make_matrix(shape, nullptr), method, preconditioner);
    const PetscInt expected = iterations(make_matrix(shape, MATAIJ), method, preconditioner);
    EXPECT_LE(std::abs(found - expected), 1 + expected / 50) << method << ' ' << preconditioner;
    MUST(PetscPrintf(PETSC_COMM_WORLD,
                     "%s, %s: %" PetscInt_FMT " iterations, and with AIJ %" PetscInt_FMT "\n", method,
                     preconditioner, found, expected));
  };
  for (const PCType preconditioner : {PCNONE, PCJACOBI, PCSOR, PCBJACOBI})
    expect_alike(Shape::diffusion, KSPCG, preconditioner);
  for (const PCType preconditioner : {PCASM, PCBJACOBI, PCREDUNDANT, PCPBJACOBI})
    expect_alike(Shape::convection, KSPGMRES, preconditioner);
  expect_alike(Shape::convection, KSPBICG, PCBJACOBI);
  // On several ranks, multigrid does not converge on the complex matrix with AIJ either.
  if (ranks == 1 || !PetscDefined(USE_COMPLEX)) expect_alike(Shape::diffusion, KSPCG, PCGAMG);
  if (ranks > 1) return;
  for (const PCType preconditioner : {PCILU, PCLU}) expect_alike(Shape::convection, KSPGMRES, preconditioner);
  if (!PetscDefined(USE_COMPLEX)) expect_alike(Shape::diffusion, KSPCG, PCICC);
}

TEST(PetscMatrix, LeavesCudaVectorsOnTheDevice) {
  const Matrix own = make_matrix(Shape::scattered, nullptr);
  const Vector x = right_vector(own);
  const Vector y = left_vector(own);
  VecType type = nullptr;
  MUST(VecGetType(x, &type));
  if (!std::string(type).ends_with("cuda")) GTEST_SKIP() << "needs -mat_vec_type cuda";
  MUST(MatMult(own, x, y));
  MUST(MatMultTransposeAdd(own, y, x, x));
  for (Vec vector : {x.handle, y.handle}) {
    PetscOffloadMask mask = PETSC_OFFLOAD_UNALLOCATED;
    MUST(VecGetOffloadMask(vector, &mask));
    EXPECT_EQ(mask, PETSC_OFFLOAD_GPU);
  }
}

}  // namespace
}  // namespace warpfit::test
