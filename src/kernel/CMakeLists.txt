# Reading and running a user's kernel needs nothing of the main library.
add_library(
  warpfit_kernel STATIC
  arguments.cpp expression.cpp source.cpp subject.cpp toolchain.cpp
  ptx/access.cpp ptx/collectives.cpp ptx/floats.cpp ptx/flow.cpp ptx/integers.cpp ptx/interpreter.cpp ptx/memory.cpp
  ptx/module.cpp ptx/opcode.cpp ptx/operands.cpp ptx/reader.cpp ptx/reals.cpp ptx/skipping.cpp ptx/symbols.cpp
  ptx/tokens.cpp)
target_compile_features(warpfit_kernel PUBLIC cxx_std_20)
target_include_directories(warpfit_kernel PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>)

# The compilers that built it serve a user who has no others.
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH host_folder)
set_property(SOURCE toolchain.cpp PROPERTY COMPILE_DEFINITIONS
                                           WARPFIT_TOOL_FOLDERS="${CUDAToolkit_BIN_DIR}:${host_folder}")

add_subdirectory(advise)
add_subdirectory(scalar)
