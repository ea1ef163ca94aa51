set(ejml simple core ddense fdense cdense zdense dsparse fsparse)
list(TRANSFORM ejml REPLACE ".+" "${LANDSPOUT_EJML}/ejml-\\0.jar")
landspout_java_jar(api_checks CLASS_PATH ${ejml} FLAGS -Xlint:-path)
list(JOIN ejml : ejml)

# The small limit on direct memory shows that arrays do not count against it; the locale, that no text depends on it.
set(checks -XX:MaxDirectMemorySize=32m -Duser.language=de -Duser.country=DE -cp ${api_checks_JAR}:${ejml} datatypes.Checks)
add_test(NAME api_data_types COMMAND tornado ${checks})
add_test(NAME api_data_types_hotspot COMMAND tornado --hotspot --add-modules tornado.api ${checks})

add_test(NAME api_loop_marker COMMAND tornado --device=cpu --explain -cp ${api_checks_JAR} MarkedLoop)
set_tests_properties(api_loop_marker PROPERTIES PASS_REGULAR_EXPRESSION "g.t +cpu +parallel")
add_test(NAME api_named_range COMMAND sh -c "$0 --trace=range.json -cp $1 MarkedLoop && grep numbering range.json"
         $<TARGET_FILE:tornado> ${api_checks_JAR})
