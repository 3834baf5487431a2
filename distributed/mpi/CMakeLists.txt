# The command's side of a launch. It needs no MPI, so that a build without one can still refuse a launcher.
add_library(warpfit_ranks STATIC block_writer.cpp file.cpp journal.cpp launch.cpp place.cpp question.cpp ranks.cpp
                                 spread_plan.cpp task.cpp)
target_include_directories(warpfit_ranks PUBLIC .. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(warpfit_ranks PUBLIC warpfit PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
set(module_folder ${CMAKE_INSTALL_LIBDIR}/warpfit)
file(RELATIVE_PATH from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/warpfit)
target_compile_definitions(warpfit_ranks PRIVATE WARPFIT_VERSION="${PROJECT_VERSION}"
                                                 WARPFIT_MODULE_FOLDER="${from_command}")
if(WARPFIT_HAS_CUDA)
  target_compile_definitions(warpfit_ranks PRIVATE WARPFIT_HAS_CUDA)
  target_link_libraries(warpfit_ranks PRIVATE CUDA::cudart_static)
endif()

if(WARPFIT_MPI AND MPI_FOUND)
  add_library(warpfit_mpi MODULE module.cpp)
  target_include_directories(warpfit_mpi PRIVATE ..)
  target_link_libraries(warpfit_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(warpfit_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                               INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_options(warpfit_mpi PRIVATE LINKER:--as-needed)
  add_dependencies(warpfit_ranks warpfit_mpi)
  install(TARGETS warpfit_mpi DESTINATION ${module_folder})
endif()
