add_library(warpfit_suite STATIC suite.cpp)
target_include_directories(warpfit_suite PUBLIC ..)
target_link_libraries(warpfit_suite PUBLIC warpfit_kernel)

add_executable(bench_advise causes.cpp main.cpp measure.cpp score.cpp)
target_link_libraries(bench_advise PRIVATE warpfit_suite warpfit_advise OpenMP::OpenMP_CXX)
target_compile_options(bench_advise PRIVATE -O1)
