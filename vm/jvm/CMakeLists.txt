pkg_check_modules(GC REQUIRED IMPORTED_TARGET bdw-gc)
pkg_check_modules(FFI REQUIRED IMPORTED_TARGET libffi)
pkg_check_modules(INTRINSICS REQUIRED IMPORTED_TARGET gmp libisal nettle)
find_path(XBYAK_HEADERS xbyak/xbyak.h REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /jit/compiler/[^/]*$)
add_library(jvm SHARED ${sources})
landspout_publish_headers(jvm)
target_link_libraries(jvm PRIVATE classfile system jni_headers fmt::fmt PkgConfig::GC PkgConfig::FFI PkgConfig::INTRINSICS
                                  Threads::Threads)
target_include_directories(jvm SYSTEM PRIVATE ${XBYAK_HEADERS})

# Java's integers wrap, one word of the heap is read as many types, and daemon threads run on during exit().
target_compile_options(jvm PRIVATE -fwrapv -fno-strict-aliasing -fno-c++-static-destructors -fno-math-errno
                                   -fvisibility=hidden)
target_compile_definitions(jvm PRIVATE GC_THREADS GC_NO_THREAD_REDIRECTS)
set_source_files_properties(boot/options.cpp PROPERTIES COMPILE_DEFINITIONS LANDSPOUT_JDK="${LANDSPOUT_JDK}")

# The JDK's own libraries ask for a libjvm.so with this symbol version.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(jvm PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined)
set_target_properties(jvm PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/jvm LINK_DEPENDS ${exports})

add_subdirectory(jit/compiler)
add_dependencies(jvm landspout)
