target_sources(warpfit PRIVATE candidates.cpp)

# Searches from each source.

# Elimination.

# Cubic methods.
add_subdirectory(dense)
