if(TARGET warpfit_petsc)
  file(STRINGS ${WARPFIT_PETSC_CONFIGURATION}/petscconf.h scalar REGEX "define PETSC_USE_(COMPLEX|REAL_DOUBLE) ")
  if(scalar MATCHES DOUBLE AND NOT scalar MATCHES COMPLEX)
    add_executable(bench_petsc petsc.cpp)
    target_link_libraries(bench_petsc PRIVATE warpfit_bench warpfit_petsc)
    target_compile_options(bench_petsc PRIVATE -O0)  # It only calls and records.
  endif()
endif()
