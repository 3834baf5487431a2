warpfit_both_sides(find.cpp offer.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE build.cu kernel.cu)
endif()
