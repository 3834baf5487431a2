warpfit_test(core_test gpu_test.cpp groups_test.cpp placement_test.cpp shares_test.cpp views_test.cpp)
if(WARPFIT_HAS_CUDA)
  add_library(old_driver MODULE old_driver.cpp)
  set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                                              LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/old_driver)
  add_dependencies(core_test old_driver)
  add_test(NAME core.old_driver COMMAND core_test --gtest_filter=OldDriver.*)
  set_tests_properties(core.old_driver PROPERTIES ENVIRONMENT WARPFIT_OLD_DRIVER=1
                       ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:old_driver>)
endif()
