find_package(Python REQUIRED COMPONENTS Interpreter)

function(warpfit_launched_test name)
  add_test(NAME distributed.${name} COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider
                                            ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(distributed.${name} PROPERTIES PROCESSORS 3 ENVIRONMENT
                       "WARPFIT_BUILD=${PROJECT_BINARY_DIR};MPIEXEC=${MPIEXEC_EXECUTABLE}")
endfunction()

if(TARGET warpfit_mpi)
  warpfit_launched_test(ranks)
  warpfit_launched_test(resume)
endif()

if(TARGET warpfit_petsc)
  add_executable(petsc_test petsc_support.cpp petsc_test.cpp)
  target_include_directories(petsc_test PRIVATE ..)
  target_link_libraries(petsc_test PRIVATE petsc_and_mpi GTest::gtest)
  target_compile_options(petsc_test PRIVATE -O0)
  add_dependencies(petsc_test warpfit_petsc)
  warpfit_launched_test(petsc)
endif()
