# Libraries that several folders use. A library that one folder uses is found there.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

file(GLOB jdk_candidates /usr/lib/jvm/*25*)
find_path(LANDSPOUT_JDK release PATHS ${jdk_candidates} NO_DEFAULT_PATH REQUIRED DOC "The home of a JDK 25")
add_library(jni_headers INTERFACE)
target_include_directories(jni_headers SYSTEM INTERFACE ${LANDSPOUT_JDK}/include ${LANDSPOUT_JDK}/include/linux)
