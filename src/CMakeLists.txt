add_library(warpfit)
add_library(warpfit::warpfit ALIAS warpfit)
target_compile_features(warpfit PUBLIC cxx_std_20)
target_include_directories(
  warpfit
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE .)
target_link_libraries(warpfit PRIVATE OpenMP::OpenMP_CXX)
if(WARPFIT_HAS_CUDA)
  target_compile_definitions(warpfit PRIVATE WARPFIT_HAS_CUDA)
  target_link_libraries(warpfit PRIVATE CUDA::cudart_static)
endif()

# Compiles each source for the CPU and, through a one-line .cu file, for the GPU. See core/side.hpp.
function(warpfit_both_sides)
  target_sources(warpfit PRIVATE ${ARGN})
  if(WARPFIT_HAS_CUDA)
    foreach(source ${ARGN})
      file(CONFIGURE OUTPUT ${source}.cu CONTENT "#include \"${CMAKE_CURRENT_SOURCE_DIR}/${source}\"\n")
      target_sources(warpfit PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${source}.cu)
    endforeach()
  endif()
endfunction()

add_subdirectory(core)
add_subdirectory(model)
add_subdirectory(primitives)
add_subdirectory(spmv)
add_subdirectory(apsp)
add_subdirectory(iterate)
add_subdirectory(bfs)
add_subdirectory(chain)
add_subdirectory(io)
add_subdirectory(kernel)
