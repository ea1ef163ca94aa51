# The device suite: every file in programs/ but Checks is a program that checks itself against plain Java and prints "ok".
# Its header chooses the JUnit class, and so the JVM, that it joins.
file(GLOB programs CONFIGURE_DEPENDS programs/*.java)

function(add_suite suite header setup)
  set(methods "")
  foreach(program ${programs})
    file(STRINGS ${program} matches REGEX "^// expect: ${header}$")
    cmake_path(GET program STEM name)
    if(matches)
      string(APPEND methods "\n    @org.junit.Test\n    public void ${name}() throws Exception {\n"
                            "        Programs.check(${name}::main);\n    }\n")
      list(REMOVE_ITEM unclaimed ${program})
    endif()
  endforeach()
  configure_file(Suite.java.in ${suite}.java @ONLY)
  set(suites ${suites} ${CMAKE_CURRENT_BINARY_DIR}/${suite}.java PARENT_SCOPE)
  set(unclaimed ${unclaimed} PARENT_SCOPE)
endfunction()

set(suites "")
set(unclaimed ${programs})
list(REMOVE_ITEM unclaimed ${CMAKE_CURRENT_SOURCE_DIR}/programs/Checks.java)
add_suite(DeviceSuite "offload" "")
add_suite(MemoryStressSuite "offload, gigabytes" "")
add_suite(FallbackSuite "result" "System.setProperty(\"tornado.recover.bailout\", \"true\");")
if(unclaimed)
  message(FATAL_ERROR "No line '// expect: offload' or '// expect: result' in ${unclaimed}")
endif()

set(sources ${programs} ${suites} ${CMAKE_CURRENT_SOURCE_DIR}/Programs.java)
landspout_compile_jar(device_suite ${LANDSPOUT_TEST_JARS}/device-suite.jar SOURCES ${sources}
                      FLAGS ${LANDSPOUT_FOR_JDK_21} -Xlint:-path -cp ${LANDSPOUT_API_JAR}:${LANDSPOUT_TEST_JARS}/junit.jar
                      DEPENDS ${sources} ${LANDSPOUT_API_JAR})
add_dependencies(device_suite tornado_api)
add_dependencies(distribution device_suite)

function(add_device_test name device)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "There is no ${device} device"
                       ENVIRONMENT "${LANDSPOUT_DEVICE_ENVIRONMENT}")
endfunction()

# Here every task stays on its device, however slow it is there.
foreach(device cpu cuda opencl levelzero)
  add_device_test(cases_${device} ${device} tornado-test --verbose --hotspot --device=${device}
                  -Dtornado.disabledPasses=move-serial-tasks)
endforeach()
add_device_test(fast_products_cuda cuda tornado-test --fast-math --device=cuda -Dproducts.tolerance=1e-3
                "DeviceSuite#TiledProducts")
foreach(device cpu cuda)
  add_device_test(strict_under_fast_math_${device} ${device} tornado-test --fast-math --device=${device} "DeviceSuite#StrictMathBits")
  add_device_test(cases_${device}_own_vm ${device} tornado-test --verbose --vm=landspout --device=${device})
endforeach()
foreach(device cpu cuda opencl)
  add_device_test(locales_${device} ${device} ${CMAKE_CURRENT_SOURCE_DIR}/locales.sh ${PROJECT_BINARY_DIR} ${device})
endforeach()
foreach(device cpu cuda opencl levelzero)
  add_device_test(no_warnings_${device} ${device} tornado --device=${device} -cp ${LANDSPOUT_TEST_JARS}/device-suite.jar EverydayLoops)
  set_tests_properties(no_warnings_${device} PROPERTIES FAIL_REGULAR_EXPRESSION "warning")
endforeach()
