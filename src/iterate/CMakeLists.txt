target_sources(warpfit PRIVATE converge.cpp forecast.cpp loop_cpu.cpp plan.cpp products.cpp)
warpfit_both_sides(cg.cpp offers.cpp pagerank.cpp symmetry.cpp)
# A sweep runs on vectors only once the tests of its state have been moved out of its loop.
set_source_files_properties(cg.cpp pagerank.cpp TARGET_DIRECTORY warpfit
                            PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:--param=max-unswitch-insns=1000>)
if(WARPFIT_HAS_CUDA)
  target_sources(warpfit PRIVATE plan_gpu.cu)

  # For warpfit/loop.cuh, which compiles the product's device code with the user's steps.
  add_library(warpfit_loop INTERFACE)
  add_library(warpfit::loop ALIAS warpfit_loop)
  set_target_properties(warpfit_loop PROPERTIES EXPORT_NAME loop)
  target_link_libraries(warpfit_loop INTERFACE warpfit)
  target_include_directories(warpfit_loop INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/warpfit/private>)
  target_compile_features(warpfit_loop INTERFACE cuda_std_20)
  target_compile_options(warpfit_loop INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda --expt-relaxed-constexpr>)
endif()
