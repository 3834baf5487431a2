warpfit_test(model_test interval_test.cpp learned_test.cpp)
