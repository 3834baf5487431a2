# A project of its own, which compiles only the readers. run.py configures it, with clang.
cmake_minimum_required(VERSION 3.25)
project(warpfit_fuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../..)

find_package(OpenMP REQUIRED COMPONENTS CXX)
include(${root}/cmake/archives.cmake)
file(GLOB readers CONFIGURE_DEPENDS ${root}/src/io/*.cpp ${root}/src/kernel/ptx/*.cpp)
foreach(name cli/bytes cli/unpack src/chain/batch src/core/host_memory src/kernel/arguments src/kernel/expression
             src/kernel/source src/model/profile_record src/model/store src/model/trees)
  list(APPEND readers ${root}/${name}.cpp)
endforeach()

add_executable(fuzz files.cpp kernels.cpp main.cpp model.cpp ${readers})
target_include_directories(fuzz PRIVATE ${root}/include ${root}/src)
target_include_directories(fuzz SYSTEM PRIVATE ${WARPFIT_ARCHIVE_INCLUDE})
set(sanitizers -fsanitize=fuzzer,address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(fuzz PRIVATE -O1 -gline-tables-only -ffunction-sections -D_GLIBCXX_ASSERTIONS ${sanitizers})
# What the readers do not call is dropped, with its need for the rest of the library.
target_link_options(fuzz PRIVATE ${sanitizers} -static-libstdc++ LINKER:--gc-sections,-z,start-stop-gc,--wrap=getrlimit)
target_link_libraries(fuzz PRIVATE ${archive_libraries} OpenMP::OpenMP_CXX)
