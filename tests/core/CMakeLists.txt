warpfit_test(core_test placement_test.cpp views_test.cpp)
