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
