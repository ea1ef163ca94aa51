landspout_java_jar(launcher_programs CLASS_PATH ${LANDSPOUT_TEST_JARS}/junit.jar FLAGS -Xlint:-path)
add_library(slow_driver MODULE slow_driver/driver.cpp)
set_target_properties(slow_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
landspout_gtest(launcher_test landspout_launcher)
target_compile_definitions(launcher_test PRIVATE BUILD_TREE="${PROJECT_BINARY_DIR}" JDK="${LANDSPOUT_JDK}"
                           PROGRAMS_JAR="${launcher_programs_JAR}")
add_dependencies(launcher_test launcher_programs slow_driver product tornado-test)
