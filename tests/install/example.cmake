# Installs a build, moves what it installed, and builds and runs the example against that.
cmake_minimum_required(VERSION 3.25)

function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  return(PROPAGATE output)
endfunction()

set(ENV{WARPFIT_HOME} off)
file(REMOVE_RECURSE ${scratch})
# Naming the only component spares the install_manifest.txt of a real installation.
run(${CMAKE_COMMAND} --install ${build} --prefix ${scratch}/installed --component Unspecified)
file(RENAME ${scratch}/installed ${scratch}/moved)
if(has_command)
  run(${scratch}/moved/bin/warpfit --version)
endif()

run(${CMAKE_COMMAND} -S ${examples} -B ${scratch}/build -DCMAKE_PREFIX_PATH=${scratch}/moved ${options})
run(${CMAKE_COMMAND} --build ${scratch}/build)
run(${scratch}/build/power_iteration)
if(NOT output MATCHES "Largest eigenvalue: 3\\.41421\n")
  message(FATAL_ERROR "the example did not print 2 + sqrt(2)")
endif()
file(REMOVE_RECURSE ${scratch})
