include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/warpfit)

install(TARGETS warpfit warpfit_kernel warpfit_advise warpfit_scalar EXPORT warpfit)
install(DIRECTORY include/ TYPE INCLUDE)
if(WARPFIT_HAS_CUDA)
  install(TARGETS warpfit_loop EXPORT warpfit)
  install(DIRECTORY src/core src/iterate src/model src/primitives src/spmv
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/warpfit/private FILES_MATCHING REGEX "\\.(hpp|cuh)$")
endif()
install(EXPORT warpfit NAMESPACE warpfit:: FILE warpfit-targets.cmake DESTINATION ${package_dir})

string(REGEX MATCH "^[0-9]+" compiler_major ${CMAKE_CXX_COMPILER_VERSION})
configure_package_config_file(cmake/warpfit-config.cmake.in warpfit-config.cmake
                              INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(warpfit-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/warpfit-config.cmake ${PROJECT_BINARY_DIR}/warpfit-config-version.cmake
        DESTINATION ${package_dir})
