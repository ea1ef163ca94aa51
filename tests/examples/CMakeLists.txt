file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.java *.java)
set(jar ${CMAKE_CURRENT_BINARY_DIR}/examples.jar)
landspout_compile_jar(example_tests ${jar} SOURCES ${sources} DEPENDS ${sources} ${LANDSPOUT_API_JAR}
                      FLAGS -Xlint:-path -cp ${LANDSPOUT_API_JAR}:${LANDSPOUT_TEST_JARS}/junit.jar)
add_dependencies(example_tests tornado_api)
add_test(NAME examples COMMAND tornado-test --verbose -cp ${jar} ExamplesTest)

# Every workload is offloaded and right. The times that it prints are not judged.
set(bench -Dtornado.recover.bailout=false -Dbench.seconds=0 -cp ${PROJECT_BINARY_DIR}/share/java/tornado-bench.jar)
add_test(NAME benchmark_results COMMAND tornado ${bench} Bench small)
add_test(NAME benchmark_apps COMMAND tornado ${bench} Apps small attention=40 mlptrain=64 conv=4 halfgemm=64 knn=1024)
add_test(NAME benchmark_features COMMAND tornado ${bench} Bench small features newer batches=2000000)

add_test(NAME benchmark_table COMMAND tornado ${bench} Compare --jobs 2 --seconds 0 --baselines --peer false small saxpy=1000)
set_tests_properties(benchmark_table PROPERTIES PASS_REGULAR_EXPRESSION
                     "\\| saxpy \\| 1000 \\|[0-9. |x]*\\| failed \\|  \\|\n\nAgainst Java, over 1 .*Against Streams")

add_test(NAME benchmark_chart COMMAND tornado ${bench} Chart ${CMAKE_CURRENT_SOURCE_DIR}/table.md Title)
set_tests_properties(benchmark_chart PROPERTIES PASS_REGULAR_EXPRESSION
                     ">fast<.*x='320' [^>]* width='400'.*>100x<.*>a&lt;b<.*x='120' [^>]* width='200'.*>0.1x<")
