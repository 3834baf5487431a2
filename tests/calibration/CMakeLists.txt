warpfit_test(calibration_test forecast_test.cpp profile_test.cpp trials_test.cpp)
target_compile_definitions(calibration_test PRIVATE WARPFIT_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples")
