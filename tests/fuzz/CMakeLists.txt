landspout_java_jar(fuzzers FOLDER java)

set(tasks ${CMAKE_CURRENT_BINARY_DIR}/tasks)
set(fuzz $<TARGET_FILE:tornado> -Dtornado.cache.dir= -cp ${fuzzers_JAR})
add_test(NAME fuzz_generate COMMAND ${fuzz} --hotspot fuzz.TaskFuzzer generate ${tasks} 0 500)
set_tests_properties(fuzz_generate PROPERTIES FIXTURES_SETUP generated_tasks)

function(add_task_test name)
  add_test(NAME fuzz_${name} COMMAND ${ARGN})
  set_tests_properties(fuzz_${name} PROPERTIES FIXTURES_REQUIRED generated_tasks
                       ENVIRONMENT "${LANDSPOUT_DEVICE_ENVIRONMENT}" SKIP_REGULAR_EXPRESSION "There is no ${name} device")
endfunction()

add_task_test(cpu ${fuzz} --hotspot --device=cpu fuzz.TaskFuzzer run ${tasks} 0 500)
add_task_test(evaluator ${fuzz} --hotspot -Dfuzz.devices=evaluator -Dfuzz.cells=2000 fuzz.TaskFuzzer run ${tasks} 0 500)
foreach(device cuda opencl levelzero)
  add_task_test(${device} ${fuzz} --hotspot --device=${device} -Dfuzz.inputs=1 fuzz.TaskFuzzer run ${tasks} 0 30)
endforeach()

set(compare ${PROJECT_SOURCE_DIR}/tests/jvm/compare.sh ${LANDSPOUT_JDK}/bin/java -XXaltjvm=$<TARGET_FILE_DIR:jvm>)
set(digest -Dfuzz.cells=2000 -cp ${fuzzers_JAR}:${LANDSPOUT_API_JAR} --enable-native-access=ALL-UNNAMED
           fuzz.TaskFuzzer digest ${tasks} 0)
add_task_test(interpreter ${compare} -Xint ${digest} 200)
add_task_test(jit ${compare} -XX:CompileThreshold=256 -Xbatch ${digest} 200)

add_test(NAME fuzz_plans COMMAND ${fuzz} --device=cpu fuzz.PlanFuzzer 0 300)

# PoCL has memory of its own, and takes a second for each kernel.
function(add_offload_test device programs calls)
  add_test(NAME fuzz_offload_${device} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare_offloaded.sh $<TARGET_FILE:tornado>
                                               ${fuzzers_JAR} 0 ${programs} --device=${device} -Dfuzz.calls=${calls})
  set_tests_properties(fuzz_offload_${device} PROPERTIES ENVIRONMENT "${LANDSPOUT_DEVICE_ENVIRONMENT}" TIMEOUT 300
                       SKIP_REGULAR_EXPRESSION "There is no ${device} device")
endfunction()

add_offload_test(cpu 50 15)
add_offload_test(opencl 60 2)
add_offload_test(cuda 300 15)

# The libFuzzer targets are always compiled, and linked in a build that has the instrumentation.
foreach(parser class_file ir_text)
  add_library(${parser}_target OBJECT ${parser}_target.cpp)
  target_link_libraries(${parser}_target PUBLIC classfile ir)
  if(LANDSPOUT_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${parser})
    target_link_libraries(fuzz_${parser} PRIVATE ${parser}_target -fsanitize=fuzzer)
  endif()
endforeach()
