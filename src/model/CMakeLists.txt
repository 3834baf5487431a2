target_sources(warpfit PRIVATE explanation.cpp interval.cpp placement.cpp planner.cpp profile_cpu.cpp profile_gpu.cpp trees.cpp)
