# GPUs that we have never met, as far as their drivers' answers and their compilers can stand in for them.
add_test_driver(posing_icd driver.cpp)
target_link_libraries(posing_icd PRIVATE landspout_launcher)
file(GENERATE OUTPUT vendors/posing.icd CONTENT "$<TARGET_FILE:posing_icd>\n")

function(pose_as test models)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT POSING_AS=${models} JAVA_HOME=${LANDSPOUT_JDK}
               OCL_ICD_VENDORS=${CMAKE_CURRENT_BINARY_DIR}/vendors ${ARGN})
endfunction()

add_executable(default_device_test default_device_test.cpp)
target_link_libraries(default_device_test PRIVATE taskgraph system GTest::gtest_main)
set_target_properties(default_device_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(cases Mesa MesaAndIntel IntelAndAmd)
set(machines mesa mesa,iris-xe iris-xe,radeon)
foreach(case models IN ZIP_LISTS cases machines)
  add_test(NAME default_device_${case} COMMAND default_device_test --gtest_filter=*.${case})
  pose_as(default_device_${case} ${models})
endforeach()

# The options after `exceptions` go to `tornado`.
function(add_workloads_test model exceptions)
  add_test(NAME workloads_on_${model} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/workloads.sh ${PROJECT_BINARY_DIR}
           "classic everyday unseen" ${exceptions} ${ARGN})
  pose_as(workloads_on_${model} ${model})
endfunction()

add_test(NAME places_of_awkward_tasks COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/places.sh ${PROJECT_BINARY_DIR})
pose_as(places_of_awkward_tasks radeon)

set(doubles "^(distances|haversine|maxerror|mortgage),")  # These compute in doubles.
set(compiler POSING_COMPILER=${CMAKE_CURRENT_SOURCE_DIR}/compile.sh)
add_workloads_test(mesa ${doubles} --device=opencl --fast-math)
add_workloads_test(radeon ^$ --device=opencl)
add_workloads_test(iris-xe ${doubles} --device=opencl)
add_workloads_test(arc ${doubles} --device=levelzero)
set_property(TEST workloads_on_arc APPEND PROPERTY ENVIRONMENT ZE_ENABLE_ALT_DRIVERS=$<TARGET_FILE:levelzero_driver>)
set_property(TEST workloads_on_radeon APPEND PROPERTY ENVIRONMENT ${compiler})
find_program(LANDSPOUT_OCLOC ocloc DOC "Intel's compiler for its GPUs")
if(LANDSPOUT_OCLOC)
  set_property(TEST workloads_on_iris-xe workloads_on_arc APPEND PROPERTY ENVIRONMENT ${compiler})
else()
  message(WARNING "Without ocloc, the tests do not compile kernels for Intel's GPUs")
endif()
