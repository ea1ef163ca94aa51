find_package(nlohmann_json REQUIRED)

landspout_layer(taskgraph USES frontend backends system PRIVATE llvm_static nlohmann_json::nlohmann_json)

# The report's template becomes a string literal.
file(READ report/page.html page)
file(CONFIGURE OUTPUT page.html.inc CONTENT "R\"page(@page@)page\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
set_source_files_properties(report/page.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR})
