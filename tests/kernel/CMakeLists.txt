warpfit_test(kernel_test interpreter_test.cpp reader_test.cpp subject_test.cpp)
set_property(TARGET kernel_test PROPERTY LINK_LIBRARIES warpfit_kernel GTest::gtest_main GTest::gmock)
