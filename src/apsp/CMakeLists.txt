target_sources(warpfit PRIVATE candidates.cpp)

# Searches from each source.
add_subdirectory(bits)
add_subdirectory(relax)

# Elimination.

# Cubic methods.
add_subdirectory(dense)
