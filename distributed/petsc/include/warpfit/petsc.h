/* PETSc matrix types whose products are warpfit's. In all else they are AIJ. */
#pragma once

#include <petscmat.h>

#define MATAIJWARPFIT "aijwarpfit"
#define MATSEQAIJWARPFIT "seqaijwarpfit"
#define MATMPIAIJWARPFIT "mpiaijwarpfit"

/* Call it after PetscInitialize. A program that loads the library with -dll_append needs no call. */
PETSC_EXTERN PetscErrorCode WarpfitPetscRegister(void);
