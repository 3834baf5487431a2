// Twin matrices, one of warpfit's type and one of AIJ, and vectors for both.
#pragma once

#include <gtest/gtest.h>
#include <petscksp.h>

#include <functional>
#include <memory>

/// A rank that went on after a failure would leave the others waiting.
#define MUST(call) PetscCallAbort(PETSC_COMM_WORLD, call)

namespace warpfit::test {

template <class Handle, PetscErrorCode (*Destroy)(Handle*)>
struct Owned {
  Owned() = default;
  Owned(Owned&& other) noexcept : handle(std::exchange(other.handle, nullptr)) {}
  ~Owned() { MUST(Destroy(&handle)); }

  operator Handle() const { return handle; }

  Handle handle = nullptr;
};

using Matrix = Owned<Mat, MatDestroy>;
using Vector = Owned<Vec, VecDestroy>;

inline constexpr const char* own_type = "aijwarpfit";

/// Seeded by its place, so the same for any number of ranks. Complex if PETSc's scalars are.
PetscScalar noise(PetscInt place);

enum class Shape : std::uint8_t {
  diffusion,   ///< On a grid: Hermitian and positive definite.
  convection,  ///< The same pattern, with unequal values across the diagonal.
  scattered,   ///< Square, with random columns, empty rows and one long row.
  wide,        ///< The same, with more columns.
  tiny         ///< One row, so that some ranks have none.
};

/// As a program makes one. A null type is taken from the options.
Matrix make_matrix(Shape shape, MatType type);

/// Of the type that -mat_vec_type names.
Vector right_vector(Mat matrix, PetscInt seed = 0);
Vector left_vector(Mat matrix, PetscInt seed = 0);

/// All of PETSc's products, with each way of adding.
testing::AssertionResult multiply_alike(Mat own, Mat aij);

/// How often this rank has logged the event.
int count_of(const char* event);

}  // namespace warpfit::test
