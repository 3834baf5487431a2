# A project of its own, built against an installed warpfit. See docs/building.md.
cmake_minimum_required(VERSION 3.25)
project(warpfit_examples LANGUAGES CXX)

find_package(warpfit 0.1 REQUIRED)

add_executable(power_iteration power_iteration.cpp)
target_link_libraries(power_iteration PRIVATE warpfit::warpfit)

if(TARGET warpfit::loop)
  enable_language(CUDA)
  add_executable(linear_program linear_program.cu)
  set_target_properties(linear_program PROPERTIES CUDA_ARCHITECTURES "80-real;90")
  target_link_libraries(linear_program PRIVATE warpfit::loop)
endif()
