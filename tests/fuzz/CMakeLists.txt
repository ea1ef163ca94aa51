landspout_java_jar(fuzzers FOLDER java)

set(fuzz $<TARGET_FILE:tornado> --device=cpu -cp ${fuzzers_JAR})
add_test(NAME fuzz_tasks COMMAND ${fuzz} --hotspot fuzz.TaskFuzzer all ${CMAKE_CURRENT_BINARY_DIR}/tasks 0 100)
add_test(NAME fuzz_plans COMMAND ${fuzz} fuzz.PlanFuzzer 0 300)

# The libFuzzer targets are always compiled, and linked in a build that has the instrumentation.
foreach(parser class_file ir_text)
  add_library(${parser}_target OBJECT ${parser}_target.cpp)
  target_link_libraries(${parser}_target PUBLIC classfile ir)
  if(LANDSPOUT_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${parser})
    target_link_libraries(fuzz_${parser} PRIVATE ${parser}_target -fsanitize=fuzzer)
  endif()
endforeach()
