# Both engines are optional. Each is a shared object of its own, so nothing else depends on them.
if(WARPFIT_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3.0 QUIET COMPONENTS CXX)
  if(NOT MPI_FOUND)
    message(NOTICE "warpfit: building without MPI, and so without PETSc")
  endif()
endif()

if(WARPFIT_CLI)
  add_subdirectory(mpi)
endif()
