# The engine, as one library that any JVM can load.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(landspout SHARED ${sources})
target_link_libraries(landspout PRIVATE taskgraph system jni_headers)
landspout_publish_headers(landspout)

# Drivers bring their own LLVM into the process, and must not meet ours.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(landspout PRIVATE LINKER:--version-script=${exports},--no-undefined,-z,nodelete)
target_link_options(landspout PRIVATE LINKER:--wrap=__cxa_atexit)  # See exit_handlers.cpp.
if(NOT LANDSPOUT_PORTABLE)
  target_link_options(landspout PRIVATE LINKER:-z,pack-relative-relocs)  # Needs glibc 2.36.
endif()
set_property(TARGET landspout APPEND PROPERTY LINK_DEPENDS ${exports})

# Programs written for TornadoVM load these to learn whether library tasks exist. Here the engine makes the calls.
file(CONFIGURE OUTPUT nothing.c CONTENT "")
foreach(name cublas cufft cusparse)
  add_library(tornado-${name} MODULE ${CMAKE_CURRENT_BINARY_DIR}/nothing.c)
  add_dependencies(landspout tornado-${name})
  install(TARGETS tornado-${name} LIBRARY DESTINATION lib)
endforeach()
