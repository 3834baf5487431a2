target_sources(warpfit PRIVATE clues.cpp explanation.cpp interval.cpp learned.cpp mappings.cpp placement.cpp planner.cpp profile_cpu.cpp profile_gpu.cpp trees.cpp)
target_sources(warpfit PRIVATE calibration.cpp cards.cpp probes.cpp probes_cpu.cpp profile_record.cpp stopwatch.cpp
                               store.cpp)
target_sources(warpfit PRIVATE choices.cpp cluster.cpp forecasting.cpp trials.cpp)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE own_code.cu probes_gpu.cu)
endif()
