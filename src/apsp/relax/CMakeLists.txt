target_sources(warpfit PRIVATE lanes.cpp offer_cpu.cpp offer_gpu.cpp offer_lanes.cpp outlook.cpp places.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE block_lanes.cu blocks.cu pairs.cu wide.cu)
endif()
