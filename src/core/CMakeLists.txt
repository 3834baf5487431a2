target_sources(warpfit PRIVATE borrowed_lists.cpp device.cpp gpu_limits.cpp groups.cpp host_memory.cpp
                               interruption.cpp scratch.cpp shares.cpp side_cpu.cpp)
warpfit_both_sides(convert.cpp csr.cpp graph.cpp indices.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE gpu.cpp launch.cpp side_gpu.cu)
else()
  target_sources(warpfit PRIVATE no_gpu.cpp)
endif()
