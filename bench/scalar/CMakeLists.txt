add_executable(bench_scalar main.cpp)
target_link_libraries(bench_scalar PRIVATE warpfit_suite warpfit_scalar)
target_compile_options(bench_scalar PRIVATE -O1)

if(WARPFIT_HAS_CUDA)
  add_executable(bench_scalar_spmv spmv.cpp ../spmv/plan.cpp)
  target_link_libraries(bench_scalar_spmv PRIVATE warpfit_bench_gpu)
endif()
