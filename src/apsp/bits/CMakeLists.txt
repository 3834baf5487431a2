target_sources(warpfit PRIVATE hops.cpp offer_cpu.cpp offer_gpu.cpp strip_cpu.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE strips.cu)
endif()
