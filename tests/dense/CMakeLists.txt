warpfit_test(dense_test close_test.cpp)
if(WARPFIT_HAS_CUDA)
  target_compile_definitions(dense_test PRIVATE WARPFIT_HAS_CUDA)
endif()
