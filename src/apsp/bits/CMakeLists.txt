target_sources(warpfit PRIVATE hops.cpp offer_cpu.cpp strip_cpu.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE offer_gpu.cu strips.cu)
endif()
