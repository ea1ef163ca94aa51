# A Level Zero driver that runs SPIR-V on an OpenCL device. cmake/TestDevices.cmake has the loader load it.
find_package(OpenCL REQUIRED)
pkg_check_modules(spirv_tools REQUIRED IMPORTED_TARGET SPIRV-Tools)
add_library(levelzero_driver MODULE device.cpp commands.cpp modules.cpp)
target_link_libraries(levelzero_driver PRIVATE OpenCL::OpenCL PkgConfig::spirv_tools)
target_compile_options(levelzero_driver PRIVATE -O0)
set_target_properties(levelzero_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
landspout_publish_headers(levelzero_driver)

# Older loaders ask for every table of the specification. Those that we do not fill stay empty.
foreach(header ze zes zet)
  file(STRINGS ${LANDSPOUT_LEVEL_ZERO_HEADERS}/level_zero/${header}_ddi.h tables REGEX "^ze[st]?Get.*ProcAddrTable")
  foreach(table ${tables})
    string(REGEX MATCH "^[A-Za-z]+" name ${table})
    string(APPEND empty_tables "extern \"C\" [[gnu::weak]] int ${name}(int, void*) { return 0; }\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT empty_tables.cpp CONTENT "${empty_tables}")
target_sources(levelzero_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/empty_tables.cpp)
