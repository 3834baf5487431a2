warpfit_test(iterate_test cg_test.cpp pagerank_test.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(iterate_test PRIVATE loop_test.cu)
endif()
