include(${PROJECT_SOURCE_DIR}/cmake/archives.cmake)

add_library(warpfit_files STATIC bytes.cpp files.cpp unpack.cpp)
target_include_directories(warpfit_files PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_include_directories(warpfit_files SYSTEM PRIVATE ${WARPFIT_ARCHIVE_INCLUDE})
target_link_libraries(warpfit_files PUBLIC warpfit PRIVATE ${archive_libraries})

find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

add_executable(
  warpfit_cli
  advise.cpp
  advise_report.cpp
  apsp.cpp
  apsp_cluster.cpp
  apsp_ranks.cpp
  apsp_results.cpp
  bfs.cpp
  calibrate.cpp
  chain.cpp
  charts.cpp
  figures.cpp
  format.cpp
  grammar.cpp
  graph_input.cpp
  html.cpp
  iteration.cpp
  kernel_input.cpp
  main.cpp
  matrix_input.cpp
  options.cpp
  output.cpp
  pagerank.cpp
  plan_report.cpp
  png.cpp
  progress.cpp
  scalar.cpp
  solve.cpp
  spmv.cpp
  summary.cpp
  temporary.cpp)
target_link_libraries(warpfit_cli PRIVATE warpfit_advise warpfit_ranks warpfit_scalar)
target_include_directories(warpfit_cli SYSTEM PRIVATE ${WARPFIT_ARCHIVE_INCLUDE})
target_link_libraries(warpfit_cli PRIVATE ${WARPFIT_LIB_z})
# The library does the work, and more than this would only slow the build.
target_compile_options(warpfit_cli PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(warpfit_cli PROPERTIES OUTPUT_NAME warpfit INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_definitions(warpfit_cli PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpfit_cli PRIVATE warpfit_files CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json
                                          Threads::Threads)
if(BUILD_SHARED_LIBS)
  file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_property(TARGET warpfit_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/${library_folder})
else()
  # The command then starts sooner, and runs on a machine with an older C++ library.
  target_link_options(warpfit_cli PRIVATE -static-libstdc++ -static-libgcc $<$<CONFIG:Release>:LINKER:--strip-debug>)
endif()
install(TARGETS warpfit_cli)
