landspout_java_jar(api_checks)

# The small limit on direct memory shows that arrays do not count against it; the locale, that no text depends on it.
add_test(NAME api_data_types
         COMMAND ${LANDSPOUT_JDK}/bin/java --enable-native-access=ALL-UNNAMED -XX:MaxDirectMemorySize=32m
                 -Duser.language=de -Duser.country=DE -cp ${LANDSPOUT_API_JAR}:${api_checks_JAR} datatypes.Checks)
