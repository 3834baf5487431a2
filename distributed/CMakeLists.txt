# Both engines are optional. Each is behind a shared object of its own, so nothing else depends on them.
if(WARPFIT_MPI OR WARPFIT_PETSC)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 QUIET COMPONENTS CXX GLOBAL)
  if(NOT MPI_FOUND)
    message(NOTICE "warpfit: building without MPI, and so without PETSc")
  endif()
endif()

if(WARPFIT_CLI)
  add_subdirectory(mpi)
endif()

if(WARPFIT_PETSC AND MPI_FOUND)
  include(${PROJECT_SOURCE_DIR}/cmake/petsc.cmake)
endif()
if(TARGET petsc_and_mpi)
  add_subdirectory(petsc)
endif()
