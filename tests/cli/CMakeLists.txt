find_package(Python REQUIRED COMPONENTS Interpreter)

# The tests of outside files are a test of their own, so that ctest shows when they are skipped.
foreach(name advise apsp bfs calibrate chain cluster command faults files iterate limits report samples scalar typing)
  add_test(NAME cli.${name} COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider
                                    ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT WARPFIT=$<TARGET_FILE:warpfit_cli>)
endforeach()
set_tests_properties(cli.samples PROPERTIES SKIP_REGULAR_EXPRESSION "WARPFIT_DATA is not set")
