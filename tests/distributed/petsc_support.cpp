// The program knows nothing of warpfit: PETSc loads the type as the arguments say.
#include "distributed/petsc_support.hpp"

#include <array>
#include <cmath>

namespace warpfit::test {
namespace {

constexpr PetscInt side = 30;

void add_grid_row(Mat matrix, PetscInt row, double wind) {
  PetscScalar diagonal = 0.01;
  for (const PetscInt step : {-side, PetscInt{-1}, PetscInt{1}, side}) {
    const PetscInt column = row + step;
    const PetscScalar edge = 1.5 + 0.5 * noise(row + column);
    diagonal += PetscAbsScalar(edge);
    if (column < 0 || column >= side * side) continue;
    MUST(MatSetValue(matrix, row, column, step > 0 ? wind - edge : -wind - PetscConj(edge), INSERT_VALUES));
  }
  MUST(MatSetValue(matrix, row, row, diagonal, INSERT_VALUES));
}

void add_scattered_row(Mat matrix, PetscInt row, PetscInt columns) {
  for (PetscInt i = 0; i < (row == 5 ? columns : row % 7); ++i)
    MUST(MatSetValue(matrix, row, (row * 31 + i * 389) % columns, noise(row + i), ADD_VALUES));
  if (row < columns) MUST(MatSetValue(matrix, row, row, 3, ADD_VALUES));
}

void fill(Vec vector, PetscInt seed) {
  PetscInt first = 0;
  PetscInt end = 0;
  PetscScalar* elements = nullptr;
  MUST(VecGetOwnershipRange(vector, &first, &end));
  MUST(VecGetArrayWrite(vector, &elements));
  for (PetscInt i = first; i < end; ++i) elements[i - first] = noise(i + 1000 * seed);
  MUST(VecRestoreArrayWrite(vector, &elements));
}

struct Product {
  const char* name;
  bool transposes;
  PetscErrorCode (*run)(Mat, Vec x, Vec addend, Vec y);
};

const std::array<Product, 7> products{{
    {"plain", false, [](Mat a, Vec x, Vec, Vec y) { return MatMult(a, x, y); }},
    {"added", false, MatMultAdd},
    {"added in place", false, [](Mat a, Vec x, Vec, Vec y) { return MatMultAdd(a, x, y, y); }},
    {"transposed", true, [](Mat a, Vec x, Vec, Vec y) { return MatMultTranspose(a, x, y); }},
    {"transposed and added", true, MatMultTransposeAdd},
    {"transposed in place", true, [](Mat a, Vec x, Vec, Vec y) { return MatMultTransposeAdd(a, x, y, y); }},
    {"adjoint", true, [](Mat a, Vec x, Vec, Vec y) { return MatMultHermitianTranspose(a, x, y); }},
}};

}  // namespace

PetscScalar noise(PetscInt place) {
  const auto seed = static_cast<double>(place);
#if PetscDefined(USE_COMPLEX)
  return {std::sin(1 + seed * seed), std::cos(seed * seed)};
#else
  return std::sin(1 + seed * seed);
#endif
}

Matrix make_matrix(Shape shape, MatType type) {
  const PetscInt rows = shape == Shape::tiny ? 1 : side * side;
  const PetscInt columns = shape == Shape::wide || shape == Shape::tiny ? 2 * rows : rows;
  Matrix matrix;
  MUST(MatCreate(PETSC_COMM_WORLD, &matrix.handle));
  MUST(MatSetSizes(matrix, PETSC_DECIDE, PETSC_DECIDE, rows, columns));
  MUST(MatSetFromOptions(matrix));
  if (type != nullptr) MUST(MatSetType(matrix, type));
  MUST(MatSetUp(matrix));
  PetscInt first = 0;
  PetscInt end = 0;
  MUST(MatGetOwnershipRange(matrix, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    if (shape == Shape::diffusion || shape == Shape::convection) {
      add_grid_row(matrix, row, shape == Shape::convection ? 0.3 : 0);
    } else if (row % 11 != 3 || shape == Shape::scattered) {
      add_scattered_row(matrix, row, columns);
    }
  }
  MUST(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  MUST(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  return matrix;
}

Vector right_vector(Mat matrix, PetscInt seed) {
  Vector vector;
  MUST(MatCreateVecs(matrix, &vector.handle, nullptr));
  fill(vector, seed);
  return vector;
}

Vector left_vector(Mat matrix, PetscInt seed) {
  Vector vector;
  MUST(MatCreateVecs(matrix, nullptr, &vector.handle));
  fill(vector, seed);
  return vector;
}

testing::AssertionResult multiply_alike(Mat own, Mat aij) {
  for (const Product& product : products) {
    const auto make_y = product.transposes ? right_vector : left_vector;
    const Vector x = (product.transposes ? left_vector : right_vector)(own, 1);
    const Vector addend = make_y(own, 2);
    const Vector found = make_y(own, 3);
    const Vector expected = make_y(own, 3);
    MUST(product.run(own, x, addend, found));
    MUST(product.run(aij, x, addend, expected));
    PetscReal size = 0;
    PetscReal error = 0;
    MUST(VecNorm(expected, NORM_2, &size));
    MUST(VecAXPY(found, -1, expected));
    MUST(VecNorm(found, NORM_2, &error));
    if (!(error <= 100 * PETSC_MACHINE_EPSILON * size))
      return testing::AssertionFailure() << product.name << ": off by " << error << " in " << size;
  }
  return testing::AssertionSuccess();
}

int count_of(const char* event) {
  PetscLogEvent id = 0;
  PetscEventPerfInfo info{};
  MUST(PetscLogEventRegister(event, MAT_CLASSID, &id));
  MUST(PetscLogEventGetPerfInfo(PETSC_DETERMINE, id, &info));
  return info.count;
}

}  // namespace warpfit::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  PetscCall(PetscInitialize(&argc, &argv, nullptr, nullptr));
  PetscCall(PetscLogDefaultBegin());
  const int status = RUN_ALL_TESTS();
  PetscCall(PetscFinalize());
  return status;
}
