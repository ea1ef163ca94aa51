# Part of the engine's library, not of libjvm.so; see ../runtime.h.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(host_compiler OBJECT ${sources})
target_include_directories(host_compiler PRIVATE $<TARGET_PROPERTY:jvm,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(host_compiler PRIVATE frontend backends llvm_static fmt::fmt)
target_compile_options(host_compiler PRIVATE -fno-strict-aliasing -Wno-invalid-offsetof)
target_link_libraries(landspout PRIVATE host_compiler)
