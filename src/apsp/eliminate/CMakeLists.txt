target_sources(warpfit PRIVATE groups.cpp layout.cpp offer.cpp offer_gpu.cpp order.cpp sweep_cpu.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE sweep_gpu.cu)
endif()
