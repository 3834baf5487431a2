// The matrix types. Each is an AIJ matrix with four operations replaced, and with a name that starts with its
// parent's, since PETSc finds factorizations and preconditioners by that.
#include <petsc/private/petscimpl.h>
#include <warpfit/petsc.h>

#include <array>
#include <string>

#include "petsc/shadow.hpp"

namespace warpfit::petsc {
namespace {

constexpr std::array product_names{MATOP_MULT, MATOP_MULT_ADD, MATOP_MULT_TRANSPOSE,
                                   MATOP_MULT_TRANSPOSE_ADD};
using Products = std::array<PetscErrorCodeFn*, product_names.size()>;

constexpr const char* retrieve_values_name = "MatRetrieveValues_C";

/// What hangs on a matrix of these types, or on a block of one.
struct Attachment {
  Products inherited{};
  PetscErrorCode (*retrieve_values)(Mat) = nullptr;
  Shadow shadow;
  Mat whole = nullptr;  ///< Of a block, while that multiplies.
};

PetscObject object(Mat matrix) { return reinterpret_cast<PetscObject>(matrix); }

PetscErrorCode attachment_of(Mat matrix, Attachment** attachment) {
  constexpr const char* key = "warpfit";
  PetscFunctionBegin;
  PetscCall(PetscObjectContainerQuery(object(matrix), key, static_cast<void*>(attachment)));
  if (*attachment != nullptr) PetscFunctionReturn(PETSC_SUCCESS);
  PetscCallCXX(*attachment = new Attachment);
  // PETSc's versions differ in the type that they give this address of a pointer.
  PetscCtxDestroyFn* destroy = [](auto* address) {
    delete *reinterpret_cast<Attachment**>(address);
    return PETSC_SUCCESS;
  };
  PetscCall(PetscObjectContainerCompose(object(matrix), key, *attachment, destroy));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// Gives the matrix these products, and leaves in their place those that it had.
PetscErrorCode swap_products(Mat matrix, Products& products) {
  PetscFunctionBegin;
  for (std::size_t i = 0; i < products.size(); ++i) {
    PetscErrorCodeFn* old = nullptr;
    PetscCall(MatGetOperation(matrix, product_names.at(i), &old));
    PetscCall(MatSetOperation(matrix, product_names.at(i), std::exchange(products.at(i), old)));
  }
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// PETSc's four signatures, from one function in which a null addend is none.
template <PetscErrorCode (*Multiply)(Mat, Operation, Vec x, Vec addend, Vec y)>
Products products_of() {
  const auto erased = [](auto* function) { return reinterpret_cast<PetscErrorCodeFn*>(function); };
  using enum Operation;
  return {erased(+[](Mat a, Vec x, Vec y) { return Multiply(a, plain, x, nullptr, y); }),
          erased(+[](Mat a, Vec x, Vec addend, Vec y) { return Multiply(a, plain, x, addend, y); }),
          erased(+[](Mat a, Vec x, Vec y) { return Multiply(a, transpose, x, nullptr, y); }),
          erased(+[](Mat a, Vec x, Vec addend, Vec y) { return Multiply(a, transpose, x, addend, y); })};
}

PetscErrorCode multiply_block(Mat block, Operation operation, Vec x, Vec addend, Vec y) {
  Attachment* attachment = nullptr;
  PetscFunctionBegin;
  PetscCall(attachment_of(block, &attachment));
  Mat whole = attachment->whole != nullptr ? attachment->whole : block;
  PetscCall(attachment->shadow.multiply(whole, block, operation, x, addend, y));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// Calls `f` while the block multiplies with its plans. At all other times it is plain AIJ, so a
/// preconditioner that holds it sees no plan that the whole matrix has outdated.
template <class F>
PetscErrorCode with_plans(Mat whole, Mat block, const F& f) {
  Attachment* attachment = nullptr;
  Products products = products_of<multiply_block>();
  PetscFunctionBegin;
  PetscCall(attachment_of(block, &attachment));
  PetscCall(swap_products(block, products));
  attachment->whole = whole;
  const PetscErrorCode status = f();
  attachment->whole = nullptr;
  PetscCall(swap_products(block, products));
  PetscFunctionReturn(status);
}

/// On the CPU, AIJ skips the empty rows of a halo's block, and a plan would pass over all of y.
PetscErrorCode is_worth_planning(Mat halo, Vec y, bool* result) {
  PetscInt rows = 0;
  const PetscInt* offsets = nullptr;
  PetscFunctionBegin;
  PetscCall(MatGetSize(halo, &rows, nullptr));
  PetscCall(MatSeqAIJGetCSRAndMemType(halo, &offsets, nullptr, nullptr, nullptr));
  PetscCall(is_on_gpu(y, result));
  *result = *result || offsets[rows] > rows;
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// AIJ's own product, with its exchange of the halo, calls those of the two blocks.
PetscErrorCode multiply_spread(Mat whole, Operation operation, Vec x, Vec addend, Vec y) {
  Attachment* attachment = nullptr;
  Mat diagonal = nullptr;
  Mat halo = nullptr;
  bool plans_halo = false;
  PetscFunctionBegin;
  PetscCall(attachment_of(whole, &attachment));
  PetscCall(MatMPIAIJGetSeqAIJ(whole, &diagonal, &halo, nullptr));
  PetscCall(is_worth_planning(halo, y, &plans_halo));
  const auto inherited = [&] {
    const std::size_t plain = operation == Operation::plain ? 0 : 2;
    if (addend == nullptr)
      return reinterpret_cast<PetscErrorCode (*)(Mat, Vec, Vec)>(attachment->inherited.at(plain))(whole, x,
                                                                                                  y);
    return reinterpret_cast<PetscErrorCode (*)(Mat, Vec, Vec, Vec)>(attachment->inherited.at(plain + 1))(
        whole, x, addend, y);
  };
  PetscCall(with_plans(whole, diagonal,
                       [&] { return plans_halo ? with_plans(whole, halo, inherited) : inherited(); }));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// AIJ's own changes the values and not the state.
PetscErrorCode retrieve_values(Mat matrix) {
  Attachment* attachment = nullptr;
  PetscFunctionBegin;
  PetscCall(attachment_of(matrix, &attachment));
  PetscCall(attachment->retrieve_values(matrix));
  PetscCall(PetscObjectStateIncrease(object(matrix)));
  PetscFunctionReturn(PETSC_SUCCESS);
}

/// PETSc 3.24 does not read this option itself.
PetscErrorCode take_vector_type(Mat matrix) {
  std::array<char, 256> type{};
  PetscBool is_set = PETSC_FALSE;
  PetscFunctionBegin;
  PetscCall(PetscOptionsGetString(object(matrix)->options, object(matrix)->prefix, "-mat_vec_type",
                                  type.data(), type.size(), &is_set));
  if (is_set) PetscCall(MatSetVecType(matrix, type.data()));
  PetscFunctionReturn(PETSC_SUCCESS);
}

template <bool IsSpread>
struct Type {
  static constexpr const char* parent = IsSpread ? MATMPIAIJ : MATSEQAIJ;
  static constexpr const char* name = IsSpread ? MATMPIAIJWARPFIT : MATSEQAIJWARPFIT;

  /// Of a matrix of the parent's type.
  static PetscErrorCode adopt(Mat matrix) {
    Attachment* attachment = nullptr;
    PetscFunctionBegin;
    PetscCall(attachment_of(matrix, &attachment));
    attachment->inherited = IsSpread ? products_of<multiply_spread>() : products_of<multiply_block>();
    PetscCall(swap_products(matrix, attachment->inherited));
    PetscCall(PetscObjectQueryFunction(object(matrix), retrieve_values_name, &attachment->retrieve_values));
    PetscCall(PetscObjectComposeFunction(object(matrix), retrieve_values_name, retrieve_values));
    const std::string converter = std::string("MatConvert_") + parent + '_' + name + "_C";
    PetscCall(PetscObjectComposeFunction(object(matrix), converter.c_str(), convert));
    PetscCall(take_vector_type(matrix));
    PetscCall(PetscObjectChangeTypeName(object(matrix), name));
    PetscFunctionReturn(PETSC_SUCCESS);
  }

  static PetscErrorCode convert(Mat from, MatType /*type*/, MatReuse reuse, Mat* to) {
    PetscFunctionBegin;
    if (reuse == MAT_INITIAL_MATRIX) PetscCall(MatDuplicate(from, MAT_COPY_VALUES, to));
    PetscCall(reuse == MAT_REUSE_MATRIX ? MatCopy(from, *to, SAME_NONZERO_PATTERN) : adopt(*to));
    PetscFunctionReturn(PETSC_SUCCESS);
  }

  static PetscErrorCode create(Mat matrix) {
    PetscFunctionBegin;
    PetscCall(MatSetType(matrix, parent));
    PetscCall(adopt(matrix));
    PetscFunctionReturn(PETSC_SUCCESS);
  }
};

}  // namespace
}  // namespace warpfit::petsc

// NOLINTBEGIN(readability-identifier-naming): PETSc's habit, and the name that it looks for.
PetscErrorCode WarpfitPetscRegister() {
  using warpfit::petsc::Type;
  PetscFunctionBegin;
  PetscCall(MatRegister(Type<false>::name, Type<false>::create));
  PetscCall(MatRegister(Type<true>::name, Type<true>::create));
  PetscCall(MatRegisterRootName(MATAIJWARPFIT, MATSEQAIJWARPFIT, MATMPIAIJWARPFIT));
  PetscFunctionReturn(PETSC_SUCCESS);
}

PETSC_EXTERN PetscErrorCode PetscDLLibraryRegister_warpfit_petsc() { return WarpfitPetscRegister(); }
// NOLINTEND(readability-identifier-naming)
