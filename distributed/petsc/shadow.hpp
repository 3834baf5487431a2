// The plans that stand behind one sequential AIJ matrix. PETSc keeps the entries, and the plans follow them.
#pragma once

#include <petscmat.h>

#include <array>
#include <cstddef>
#include <memory>

#include "warpfit/spmv.hpp"

namespace warpfit::petsc {

/// Whether products with it run on the GPU.
PetscErrorCode is_on_gpu(Vec vector, bool* result);

class Shadow {
 public:
  /// y = A x + addend, where `addend` may be null or y. `whole` is `block`, or the matrix that it is a block
  /// of.
  PetscErrorCode multiply(Mat whole, Mat block, Operation operation, Vec x, Vec addend, Vec y);

 private:
  /// PETSc changes a block's values without telling the block, and a caller may without telling the whole.
  struct Version {
    PetscObjectId block = 0;
    PetscObjectState block_state = 0;
    PetscObjectState whole_state = 0;

    bool operator==(const Version&) const = default;
  };

  struct Planned {
    std::unique_ptr<SpmvPlan<PetscScalar>> plan;
    std::unique_ptr<Workspace> workspace;
    Version version;
    std::array<std::size_t, 4> pattern{};
    bool updatable = false;
  };

  static PetscErrorCode refresh(Mat whole, Mat block, Operation operation, SpmvOptions options,
                                Planned& planned);

  /// Each is made when it is first needed: plain or transposed, on the CPU or the GPU.
  std::array<Planned, 4> planned_;
};

}  // namespace warpfit::petsc
