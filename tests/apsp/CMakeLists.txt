warpfit_test(apsp_test support.cpp cases_test.cpp candidates_test.cpp eliminate_test.cpp features_test.cpp search_test.cpp)
