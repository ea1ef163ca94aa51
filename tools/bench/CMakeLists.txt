landspout_java_jar(bench JAR ${PROJECT_BINARY_DIR}/share/java/tornado-bench.jar FLAGS ${LANDSPOUT_FOR_JDK_21})
