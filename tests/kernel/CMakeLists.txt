warpfit_test(kernel_test interpreter_test.cpp reader_test.cpp subject_test.cpp)
set_property(TARGET kernel_test PROPERTY LINK_LIBRARIES warpfit_kernel GTest::gtest_main GTest::gmock)

if(WARPFIT_HAS_CUDA)
  foreach(name cases own_kernels)
    add_library(${name}_ptx OBJECT ${name}.cu)
    set_target_properties(${name}_ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual)
    target_compile_options(${name}_ptx PRIVATE -lineinfo)
    target_include_directories(${name}_ptx PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  endforeach()
  warpfit_test(advise_test advise_test.cpp own_kernels_test.cpp)
  target_link_libraries(advise_test PRIVATE warpfit_advise)
  target_compile_definitions(advise_test PRIVATE WARPFIT_CASES_PTX="$<TARGET_OBJECTS:cases_ptx>"
                                                 WARPFIT_OWN_PTX="$<TARGET_OBJECTS:own_kernels_ptx>")
  add_dependencies(advise_test cases_ptx own_kernels_ptx)
endif()

warpfit_test(scalar_test multiprocessor_test.cpp uniformity_test.cpp)
target_link_libraries(scalar_test PRIVATE warpfit_scalar)
