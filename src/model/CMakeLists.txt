target_sources(warpfit PRIVATE clues.cpp explanation.cpp interval.cpp learned.cpp mappings.cpp placement.cpp planner.cpp profile_cpu.cpp profile_gpu.cpp trees.cpp)
