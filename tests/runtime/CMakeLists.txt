landspout_gtest(runtime_tests taskgraph)

landspout_java_jar(plan_checks)
foreach(device cpu opencl)
  add_test(NAME runtime_plans_${device} COMMAND tornado --device=${device} -cp ${plan_checks_JAR} plans.Checks)
  set_tests_properties(runtime_plans_${device} PROPERTIES SKIP_REGULAR_EXPRESSION "There is no ${device} device"
                       ENVIRONMENT "${LANDSPOUT_DEVICE_ENVIRONMENT}")
endforeach()
add_test(NAME runtime_plans_hotspot COMMAND tornado --hotspot --device=cpu -cp ${plan_checks_JAR} plans.Checks)

# The first has no room for the products' tables, and the second only if they share them.
foreach(cap 8MB 1100MB)
  add_test(NAME runtime_tables_${cap}
           COMMAND tornado --device=cpu -Dtornado.device.memory=${cap} -cp ${plan_checks_JAR} plans.SharedTables)
endforeach()

set(dropped --device=cpu -Xmx64m -Dtornado.device.memory=64MB -cp ${plan_checks_JAR} plans.DroppedPlans)
add_test(NAME runtime_dropped_plans COMMAND tornado ${dropped})
add_test(NAME runtime_dropped_plans_hotspot COMMAND tornado --hotspot ${dropped})

# A destructor that ran at exit would crash a thread that is still compiling.
add_test(NAME runtime_outlives_exit COMMAND ${CMAKE_NM} --dynamic --undefined-only $<TARGET_FILE:landspout>)
set_tests_properties(runtime_outlives_exit PROPERTIES PASS_REGULAR_EXPRESSION "malloc" FAIL_REGULAR_EXPRESSION "__cxa_atexit")
