target_sources(warpfit PRIVATE offer_cpu.cpp outlook.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE blocks.cu offer_gpu.cu pairs.cu wide.cu)
endif()
