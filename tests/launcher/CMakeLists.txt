landspout_java_jar(launcher_programs CLASS_PATH ${LANDSPOUT_TEST_JARS}/junit.jar FLAGS -Xlint:-path)
landspout_gtest(launcher_test landspout_launcher)
target_compile_definitions(launcher_test PRIVATE BUILD_TREE="${PROJECT_BINARY_DIR}" JDK="${LANDSPOUT_JDK}"
                           PROGRAMS_JAR="${launcher_programs_JAR}")
add_dependencies(launcher_test launcher_programs product tornado-test)
