find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(name csgraph cupy docs functions kernels long_calls model networkx operator scipy_suite stubs torch)
  add_test(NAME python.${name} COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider
                                       ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(python.${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endforeach()
# These need what may not be installed. pytest then finds no test to run, and ctest lists them as skipped.
set_tests_properties(python.cupy python.kernels python.scipy_suite python.torch PROPERTIES SKIP_RETURN_CODE 5)
