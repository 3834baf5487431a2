add_library(warpfit_petsc SHARED shadow.cpp types.cpp)
target_include_directories(warpfit_petsc PUBLIC include PRIVATE .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(warpfit_petsc PUBLIC petsc_and_mpi PRIVATE warpfit OpenMP::OpenMP_CXX)
set_target_properties(warpfit_petsc PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                               INSTALL_RPATH_USE_LINK_PATH ON)
# PETSc unloads it while OpenMP's threads live on. Its CUDA runtime must not stand in for PETSc's own.
target_link_options(warpfit_petsc PRIVATE LINKER:-z,nodelete LINKER:--exclude-libs,ALL)
install(TARGETS warpfit_petsc)
install(DIRECTORY include/ TYPE INCLUDE)
