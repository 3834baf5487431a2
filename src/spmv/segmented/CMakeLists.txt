warpfit_both_sides(hot.cpp offer.cpp sample.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE build.cu cuts.cu kernel.cu)
endif()
