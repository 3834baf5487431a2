add_library(warpfit_scalar STATIC advice.cpp energy.cpp frames.cpp hopper.cpp joins.cpp liveness.cpp lowering.cpp
                                  memory.cpp multiprocessor.cpp reorder.cpp split.cpp study.cpp trace.cpp
                                  uniformity.cpp value.cpp)
add_library(warpfit::scalar ALIAS warpfit_scalar)
set_target_properties(warpfit_scalar PROPERTIES EXPORT_NAME scalar)
target_link_libraries(warpfit_scalar PUBLIC warpfit_advise)
