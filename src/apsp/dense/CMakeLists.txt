target_sources(warpfit PRIVATE cubic.cpp work.cpp)
warpfit_both_sides(close.cpp offer.cpp)
