find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Matrices, the check of a result, options and output. It needs no GPU.
add_library(
  warpfit_bench STATIC common/command.cpp common/results.cpp inputs/csr.cpp inputs/derived.cpp inputs/large.cpp inputs/patterns.cpp
                       inputs/reference.cpp inputs/sets.cpp inputs/unusual.cpp)
target_include_directories(warpfit_bench PUBLIC .)
target_link_libraries(
  warpfit_bench
  PUBLIC warpfit CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX
  PRIVATE warpfit_files)

add_executable(bench_bfs bfs/graphs.cpp bfs/main.cpp bfs/validate.cpp)
target_link_libraries(bench_bfs PRIVATE warpfit_bench warpfit_files)

add_executable(bench_apsp apsp/cases.cpp apsp/main.cpp apsp/reference.cpp apsp/trial.cpp)
target_link_libraries(bench_apsp PRIVATE warpfit_bench warpfit_files)
set_source_files_properties(apsp/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_subdirectory(advise)
add_subdirectory(distributed)

add_executable(bench_chain chain.cpp)
target_link_libraries(bench_chain PRIVATE warpfit)

add_executable(bench_wide wide/run.cpp)
target_include_directories(bench_wide PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_wide PRIVATE warpfit)

add_executable(bench_cpu cpu/main.cpp cpu/scipy.cpp)
target_link_libraries(bench_cpu PRIVATE warpfit_bench)
configure_file(cpu/time_scipy.py ${PROJECT_BINARY_DIR}/bench_scipy COPYONLY)

# Static, so that the program can move to another machine, and on warpfit's own OpenMP threads.
find_path(WARPFIT_MKL_INCLUDE mkl_spblas.h HINTS ENV MKLROOT PATH_SUFFIXES include mkl)
foreach(part intel_lp64 gnu_thread core)
  find_library(WARPFIT_MKL_${part} libmkl_${part}.a HINTS ENV MKLROOT PATH_SUFFIXES lib)
  list(APPEND mkl_libraries ${WARPFIT_MKL_${part}})
endforeach()
if(WARPFIT_MKL_INCLUDE AND NOT mkl_libraries MATCHES NOTFOUND)
  target_sources(bench_cpu PRIVATE cpu/mkl.cpp)
  target_compile_definitions(bench_cpu PRIVATE WARPFIT_HAS_MKL)
  set_source_files_properties(cpu/mkl.cpp PROPERTIES COMPILE_OPTIONS "-idirafter;${WARPFIT_MKL_INCLUDE}")
  target_link_libraries(bench_cpu PRIVATE "$<LINK_GROUP:RESCAN,${mkl_libraries}>" ${CMAKE_DL_LIBS})
endif()

if(WARPFIT_HAS_CUDA)
  add_library(warpfit_bench_gpu STATIC gpu/gpu.cpp gpu/kernels.cu gpu/operands.cpp gpu/race.cpp)
  target_link_libraries(warpfit_bench_gpu PUBLIC warpfit_bench CUDA::cudart_static)

  add_executable(bench_limits limits/huge.cu limits/main.cpp)
  target_link_libraries(bench_limits PRIVATE warpfit_bench_gpu)
endif()

if(WARPFIT_HAS_CUDA AND TARGET CUDA::cusparse)
  add_library(warpfit_bench_cusparse STATIC gpu/peers.cpp)
  target_link_libraries(warpfit_bench_cusparse PUBLIC warpfit_bench_gpu CUDA::cusparse)

  add_executable(bench_spmv spmv/alternating.cpp spmv/blocks.cpp spmv/extras.cpp spmv/main.cpp
                            spmv/plan.cpp spmv/product.cpp spmv/record.cpp)
  target_link_libraries(bench_spmv PRIVATE warpfit_bench_cusparse)

  if(TARGET CUDA::cublas)
    add_executable(bench_iterate iterate/main.cpp iterate/peers.cpp iterate/scalars.cu)
    target_link_libraries(bench_iterate PRIVATE warpfit_bench_cusparse CUDA::cublas)
  endif()
endif()

# These only parse and record, and their libraries are slow to optimize.
set_source_files_properties(
  common/command.cpp common/results.cpp iterate/main.cpp spmv/alternating.cpp spmv/blocks.cpp spmv/extras.cpp spmv/main.cpp
  spmv/product.cpp spmv/record.cpp PROPERTIES COMPILE_OPTIONS -O0)
add_subdirectory(scalar)
add_subdirectory(model)
