target_sources(warpfit PRIVATE candidates.cpp features.cpp graph.cpp lists.cpp plan.cpp potentials.cpp reduce.cpp
                               routes.cpp solver.cpp stream_pairs.cpp stream_rows.cpp unplanned.cpp)
target_sources(warpfit PRIVATE share.cpp stream_centralities.cpp sums_cpu.cpp)
warpfit_both_sides(finish.cpp load.cpp matrix.cpp trace.cpp)

# Searches from each source.
add_subdirectory(bits)
add_subdirectory(relax)

# Elimination.
add_subdirectory(eliminate)

# Cubic methods.
add_subdirectory(dense)
target_sources(warpfit PRIVATE forecast.cpp)
if(NOT WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE no_gpu.cpp)
endif()
