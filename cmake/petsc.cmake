# Defines the target petsc_and_mpi if PETSc is found: by PETSC_DIR and PETSC_ARCH, or among the packages.
set(petsc_hints $ENV{PETSC_DIR}/$ENV{PETSC_ARCH} $ENV{PETSC_DIR})
find_path(WARPFIT_PETSC_INCLUDE petscversion.h HINTS ${petsc_hints} PATH_SUFFIXES include petsc)
find_path(WARPFIT_PETSC_CONFIGURATION petscconf.h HINTS ${petsc_hints} PATH_SUFFIXES include petsc)
find_library(WARPFIT_PETSC_LIBRARY petsc HINTS ${petsc_hints} PATH_SUFFIXES lib)

set(petsc_minor 0)
if(WARPFIT_PETSC_INCLUDE AND WARPFIT_PETSC_CONFIGURATION AND WARPFIT_PETSC_LIBRARY)
  file(STRINGS ${WARPFIT_PETSC_INCLUDE}/petscversion.h line REGEX "define PETSC_VERSION_MINOR ")
  string(REGEX MATCH "[0-9]+" petsc_minor "${line}")
endif()

if(petsc_minor LESS 24)
  message(NOTICE "warpfit: building without the PETSc matrix type, which needs PETSc 3.24 or later")
else()
  add_library(petsc_and_mpi INTERFACE IMPORTED GLOBAL)
  target_include_directories(petsc_and_mpi INTERFACE ${WARPFIT_PETSC_INCLUDE} ${WARPFIT_PETSC_CONFIGURATION})
  target_link_libraries(petsc_and_mpi INTERFACE ${WARPFIT_PETSC_LIBRARY} MPI::MPI_CXX)
endif()
