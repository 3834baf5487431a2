find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind 2.9 CONFIG REQUIRED)

nanobind_add_module(warpfit_python NB_SUPPRESS_WARNINGS src/arrays.cpp src/iterate.cpp src/kernels.cpp
                    src/model.cpp src/module.cpp src/network.cpp src/paths.cpp src/read.cpp src/scalar.cpp src/spmv.cpp)
target_include_directories(warpfit_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(warpfit_python PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpfit_python PRIVATE warpfit_scalar OpenMP::OpenMP_CXX)
# PyTorch and CuPy bring their own CUDA runtime and CCCL, which must not meet these.
target_link_options(warpfit_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/warpfit)
set_target_properties(warpfit_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
install(TARGETS warpfit_python LIBRARY DESTINATION warpfit COMPONENT python EXCLUDE_FROM_ALL)

# With this folder on PYTHONPATH, the package runs from the build as if it were installed.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/warpfit warpfit/*.py warpfit/*.pyi)
file(MAKE_DIRECTORY ${package})
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/warpfit/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml backend REGEX "^warpfit = ")
string(REPLACE "\"" "" backend "${backend}")
file(WRITE ${package}.dist-info/entry_points.txt "[networkx.backends]\n${backend}\n")
file(WRITE ${package}.dist-info/METADATA "Name: warpfit\nVersion: ${PROJECT_VERSION}\n")
