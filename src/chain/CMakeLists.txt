target_sources(warpfit PRIVATE batch.cpp common.cpp cubic.cpp hu_shing.cpp order.cpp plan.cpp recurrence.cpp
                               recurrence_cpu.cpp schedule.cpp)
target_sources(warpfit PRIVATE cubic_work.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE cubic_gpu.cu recurrence_gpu.cu)
endif()
