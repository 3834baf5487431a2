set(example_options -G${CMAKE_GENERATOR} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                    -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS})
if(WARPFIT_HAS_CUDA)
  list(APPEND example_options -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..
       -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCMAKE_CUDA_HOST_COMPILER=${CMAKE_CXX_COMPILER})
endif()
add_test(NAME install.example
         COMMAND ${CMAKE_COMMAND} -Dbuild=${PROJECT_BINARY_DIR} -Dexamples=${PROJECT_SOURCE_DIR}/examples
                 -Dscratch=${CMAKE_CURRENT_BINARY_DIR}/scratch "-Doptions=${example_options}"
                 -Dhas_command=${WARPFIT_CLI} -P ${CMAKE_CURRENT_SOURCE_DIR}/example.cmake)
