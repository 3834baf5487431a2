warpfit_both_sides(offer.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE build.cu kernel.cu seeds.cu)
endif()
